package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/connectors"
)

// parseURL reads a URL with libpq's parameters.
func parseURL(origin connectors.Origin, url string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		// The driver's message quotes the URL, and hides only a well-placed password.
		return nil, origin.BadURL("it is malformed, has a parameter with a wrong value, or names a file that cannot be read")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectors.DefaultConnectTimeout)
	options := clientOptions{config, &net.Dialer{}}
	for name, value := range config.RuntimeParams {
		known, valid := options.set(name, value)
		if known && !valid {
			return nil, origin.UnknownParameter(name)
		}
		if known {
			delete(config.RuntimeParams, name)
		}
	}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "fedproxy")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		return connectors.Dial(ctx, options.dialer, network, address)
	}
	return config, nil
}

// clientOptions takes the parameters of libpq that pgconn would pass to the server as settings.
type clientOptions struct {
	config *pgconn.Config
	dialer *net.Dialer
}

func (o clientOptions) set(name, value string) (known, valid bool) {
	switch name {
	case "keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count":
		return true, o.setKeepAlive(name, value)
	case "ssl_min_protocol_version", "ssl_max_protocol_version":
		return true, o.setTLSVersion(name, value)
	case "hostaddr":
		o.config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{value}, nil }
		return true, net.ParseIP(value) != nil && !strings.HasPrefix(o.config.Host, "/")
	case "fallback_application_name":
		o.config.RuntimeParams["application_name"] = cmp.Or(o.config.RuntimeParams["application_name"], value)
		return true, true
	case "sslcompression", "gsslib", "gssdelegation":
		return true, true
	case "gssencmode":
		return true, value != "require"
	case "load_balance_hosts":
		return true, value == "disable"
	case "sslcrl", "sslcrldir", "requirepeer", "replication":
		// To go on without what these ask for would be less safe than the user thinks.
		return true, false
	}
	return false, false
}

func (o clientOptions) setKeepAlive(name, value string) bool {
	n, err := strconv.Atoi(value)
	probes := &o.dialer.KeepAliveConfig
	switch name {
	case "keepalives_idle":
		probes.Idle = time.Duration(n) * time.Second
	case "keepalives_interval":
		probes.Interval = time.Duration(n) * time.Second
	case "keepalives_count":
		probes.Count = n
	default:
		if n == 0 {
			o.dialer.KeepAlive = -1
		}
	}
	probes.Enable = o.dialer.KeepAlive >= 0
	return err == nil && n >= 0
}

func (o clientOptions) setTLSVersion(name, value string) bool {
	version, ok := map[string]uint16{
		"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13,
	}[value]
	configs := []*tls.Config{o.config.TLSConfig}
	for _, fallback := range o.config.Fallbacks {
		configs = append(configs, fallback.TLSConfig)
	}
	for _, config := range configs {
		switch {
		case config == nil:
		case name == "ssl_min_protocol_version":
			config.MinVersion = version
		default:
			config.MaxVersion = version
		}
	}
	return ok
}
