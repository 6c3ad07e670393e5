package types

import "time"

// Format holds what the text form of a value depends on.
type Format struct {
	// Zone is the TimeZone setting.
	Zone *time.Location
	// Now is the start of the transaction, which inputs such as 'today' read.
	Now time.Time
	// ExtraFloatDigits is the setting of that name; above 0 floats print in their shortest exact form.
	ExtraFloatDigits int
	// Objects names the values of regclass and its kin. If it is nil they are numbers only.
	Objects Objects
}

// DefaultFormat returns PostgreSQL's default settings in UTC.
func DefaultFormat() *Format {
	return &Format{Zone: time.UTC, Now: time.Now(), ExtraFloatDigits: 1}
}
