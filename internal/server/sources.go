package server

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"fedproxy/connectors"
	"fedproxy/connectors/lake"
	"fedproxy/connectors/mysql"
	"fedproxy/connectors/postgres"
	"fedproxy/connectors/sqlite"
	"fedproxy/internal/config"
)

// openers has the connector for each URL scheme.
var openers = map[string]func(connectors.Config) (connectors.Source, error){
	"postgres":   postgres.Open,
	"postgresql": postgres.Open,
	"mysql":      mysql.Open,
	"sqlite":     sqlite.Open,
	"file":       lake.Open,
}

var urlScheme = regexp.MustCompile(`^([a-z][a-z0-9+.-]*)://`)

func (s *Server) openSources(c config.Config) (map[string]connectors.Source, error) {
	sources := map[string]connectors.Source{}
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		entry := c.Sources[name]
		source, err := openSource(connectors.Config{Name: name, URL: entry.URL, MaxConnections: cmp.Or(entry.MaxConnections, c.ConnectionsPerSource)})
		if err != nil {
			return nil, err
		}
		sources[name] = source
		s.closers = append(s.closers, source.Close)
	}
	return sources, nil
}

func openSource(c connectors.Config) (connectors.Source, error) {
	problem := "the URL has no scheme"
	if match := urlScheme.FindStringSubmatch(c.URL); match != nil {
		if open := openers[match[1]]; open != nil {
			return open(c)
		}
		problem = match[0] + " is not supported"
	}
	return nil, fmt.Errorf("source %q: %s; the schemes are %s", c.Name, problem, strings.Join(slices.Sorted(maps.Keys(openers)), ", "))
}
