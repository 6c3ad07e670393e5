package mount

import (
	"context"
	"reflect"

	"fedproxy/connectors"
)

// Details are what a source says of a schema's tables for people to read. The nil Details are empty.
type Details struct{ byRemoteName map[string]connectors.Details }

// Of returns a table's details.
func (d *Details) Of(t *Table) connectors.Details {
	if d == nil {
		return connectors.Details{}
	}
	return d.byRemoteName[t.RemoteName]
}

func (s *Schema) loadDetails(ctx context.Context, previous *Details) (*Details, error) {
	detailer, ok := s.Mount.Source.(connectors.Detailer)
	if !ok {
		return nil, nil
	}
	all, err := detailer.Details(ctx, s.Remote.Name)
	if err != nil || previous != nil && reflect.DeepEqual(all, previous.byRemoteName) {
		return previous, err
	}
	return &Details{all}, nil
}
