package types

import (
	"encoding/binary"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/datetime"
)

// LoadZone reads the TimeZone setting. The Location's name is what SHOW gives.
func LoadZone(setting string) (*time.Location, error) { return datetime.LoadZone(setting) }

// ZoneOf returns the zone that values of t are shown in: the session's for timestamptz, else nil.
func (f *Format) ZoneOf(t Type) *time.Location {
	if t.OID == Timestamptz {
		return f.Zone
	}
	return nil
}

func (f *Format) context() datetime.Context { return datetime.Context{Zone: f.Zone, Now: f.Now} }

// Date returns a date.
func (v Value) Date() datetime.Date { return datetime.Date(v.bits) }

// Time returns a time.
func (v Value) Time() datetime.Time { return datetime.Time(v.bits) }

// Timestamp returns a timestamp or a timestamptz.
func (v Value) Timestamp() datetime.Timestamp { return datetime.Timestamp(v.bits) }

// timetzBias keeps both parts of a timetz above zero, so that its bytes sort by value.
const timetzBias = 1 << 40

// NewTimeTZ returns a timetz.
func NewTimeTZ(t datetime.TimeTZ) Value {
	return NewStr(string(appendInt(appendInt(nil, timetzBias+t.UTC(), 8), int64(timetzBias-t.Offset), 8)))
}

// TimeTZ undoes NewTimeTZ.
func (v Value) TimeTZ() datetime.TimeTZ {
	utc := int(binary.BigEndian.Uint64([]byte(v.str))) - timetzBias
	offset := timetzBias - int(binary.BigEndian.Uint64([]byte(v.str[8:])))
	return datetime.TimeTZ{Time: datetime.Time(utc + offset*datetime.Second), Offset: offset}
}

func fitDateTime(t Type, v Value) Value {
	switch t.OID {
	case Time:
		return NewInt(int64(v.Time().Round(t.Mod)))
	case Timetz:
		clock := v.TimeTZ()
		clock.Time = clock.Time.Round(t.Mod)
		return NewTimeTZ(clock)
	case Interval:
		return NewSpan(datetime.IntervalMod(t.Mod).Apply(v.Span()))
	}
	return NewInt(int64(v.Timestamp().Round(t.Mod)))
}

type dateCodec struct{ intCodec }

func (dateCodec) parse(_ Type, text string, f *Format) (Value, error) {
	date, err := datetime.ParseDate(text, f.context())
	return NewInt(int64(date)), err
}

func (dateCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return v.Date().AppendText(buf)
}

func (dateCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := readInt(data, 4)
	if err != nil {
		return Null, err
	}
	date, err := datetime.DateFromWire(int32(n))
	return NewInt(int64(date)), err
}

func (dateCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	return appendInt(buf, int64(v.Date().Wire()), 4)
}

type timeCodec struct{ intCodec }

func (timeCodec) parse(_ Type, text string, f *Format) (Value, error) {
	clock, err := datetime.ParseTime(text, f.context())
	return NewInt(int64(clock)), err
}

func (timeCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return v.Time().AppendText(buf)
}

func (timeCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := readInt(data, 8)
	if err != nil {
		return Null, err
	}
	clock, err := datetime.TimeFromWire(n)
	return NewInt(int64(clock)), err
}

type timetzCodec struct{ rawCodec }

func (timetzCodec) parse(_ Type, text string, f *Format) (Value, error) {
	clock, err := datetime.ParseTimeTZ(text, f.context())
	return NewTimeTZ(clock), err
}

func (timetzCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return v.TimeTZ().AppendText(buf)
}

func (timetzCodec) parseBinary(_ Type, data []byte) (Value, error) {
	if err := checkLength(data, 12); err != nil {
		return Null, err
	}
	west := int(int32(binary.BigEndian.Uint32(data[8:])))
	if max(west, -west)/3600 > datetime.MaxOffsetHours {
		return Null, pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")
	}
	clock, err := datetime.TimeFromWire(int64(binary.BigEndian.Uint64(data)))
	return NewTimeTZ(datetime.TimeTZ{Time: clock, Offset: -west}), err
}

func (timetzCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	clock := v.TimeTZ()
	return appendInt(appendInt(buf, int64(clock.Time), 8), int64(-clock.Offset), 4)
}

type timestampCodec struct{ intCodec }

func (timestampCodec) parse(t Type, text string, f *Format) (Value, error) {
	parse := datetime.ParseTimestamp
	if t.OID == Timestamptz {
		parse = datetime.ParseTimestamptz
	}
	ts, err := parse(text, f.context())
	return NewInt(int64(ts)), err
}

func (timestampCodec) appendText(buf []byte, t Type, v Value, f *Format) []byte {
	return v.Timestamp().AppendText(buf, f.ZoneOf(t))
}

func (timestampCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := readInt(data, 8)
	if err != nil {
		return Null, err
	}
	ts, err := datetime.TimestampFromWire(n)
	return NewInt(int64(ts)), err
}

func (timestampCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	return appendInt(buf, v.Timestamp().Wire(), 8)
}

type intervalCodec struct{}

func (intervalCodec) parse(t Type, text string, _ *Format) (Value, error) {
	span, err := datetime.ParseInterval(text, datetime.IntervalMod(t.Mod))
	return NewSpan(span), err
}

func (intervalCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return v.Span().AppendText(buf)
}

func (intervalCodec) parseBinary(_ Type, data []byte) (Value, error) {
	if err := checkLength(data, 16); err != nil {
		return Null, err
	}
	return NewSpan(Span{
		Micros: int64(binary.BigEndian.Uint64(data)),
		Days:   int32(binary.BigEndian.Uint32(data[8:])),
		Months: int32(binary.BigEndian.Uint32(data[12:])),
	}), nil
}

func (intervalCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	span := v.Span()
	return appendInt(appendInt(appendInt(buf, span.Micros, 8), int64(span.Days), 4), int64(span.Months), 4)
}

func (intervalCodec) appendKey(buf []byte, _ Type, v Value) []byte {
	days, micros := v.Span().Length()
	return appendIntKey(appendIntKey(buf, days), micros)
}
