package server

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"fedproxy/internal/config"
)

const checkTimeout = 30 * time.Second

// Reach is the outcome of connecting to one source.
type Reach struct {
	Source  string
	Schemas int
	Err     error
}

// Check validates a configuration and connects to each source. It leaves the
// data folder alone, so it may run beside a server.
func Check(ctx context.Context, c config.Config) (_ []Reach, err error) {
	if _, err := sessionDefaults(c); err != nil {
		return nil, err
	}
	if c.TLSCert != "" {
		if _, err := loadCertificate(c); err != nil {
			return nil, err
		}
	}
	var s Server
	defer func() { err = errors.Join(err, s.Close()) }()
	sources, err := s.openSources(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	reached := make([]Reach, len(sources))
	var all sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(sources)) {
		all.Go(func() {
			schemas, err := sources[name].Schemas(ctx)
			reached[i] = Reach{Source: name, Schemas: len(schemas), Err: err}
		})
	}
	all.Wait()
	return reached, nil
}
