package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"fedproxy/connectors"
)

// parseURL reads mysql://user:password@host:port/database?parameters.
func parseURL(origin connectors.Origin, text string) (*mysql.Config, error) {
	u, err := url.Parse(text)
	// A password with a bare / ? or # ends the host early, and leaves the @ behind.
	if err != nil || u.Opaque != "" || u.Fragment != "" || u.User == nil && strings.Contains(text, "@") {
		return nil, origin.BadURL("it is not of the form mysql://user:password@host:port/database")
	}
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, origin.BadURL("its parameters are malformed")
	}
	host := cmp.Or(u.Hostname(), "localhost")
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(u.Port(), "3306"))
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.Timeout, config.Logger = connectors.DefaultConnectTimeout, &mysql.NopLogger{}
	config.MaxAllowedPacket = 0 // The driver asks the server.
	o := options{config: config, tls: &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}}
	for name := range parameters {
		if !o.set(name, parameters.Get(name)) {
			return nil, origin.UnknownParameter(name)
		}
	}
	o.applyTLS(host == "localhost" || net.ParseIP(host).IsLoopback())
	return config, config.Apply(mysql.TinyInt1IsBool(false))
}

// tlsMode says how much is asked of a connection's encryption.
type tlsMode uint8

const (
	tlsUnset tlsMode = iota
	tlsOff
	tlsPreferred
	tlsRequired
	tlsVerified
)

// tlsModes has the words of the driver and those of the mysql client.
var tlsModes = map[string]tlsMode{
	"false": tlsOff, "disabled": tlsOff, "preferred": tlsPreferred,
	"skip-verify": tlsRequired, "required": tlsRequired, "true": tlsVerified, "verify_identity": tlsVerified,
}

type options struct {
	config *mysql.Config
	tls    *tls.Config
	mode   tlsMode
}

// set reports whether it knows a parameter and its value.
func (o *options) set(name, value string) bool {
	var err error
	switch name {
	case "tls", "ssl-mode":
		o.mode = tlsModes[strings.ToLower(value)]
		return o.mode != tlsUnset
	case "ssl-ca":
		pem, err := os.ReadFile(value)
		o.tls.RootCAs = x509.NewCertPool()
		return err == nil && o.tls.RootCAs.AppendCertsFromPEM(pem)
	case "socket":
		o.config.Net, o.config.Addr = "unix", value
	case "timeout":
		o.config.Timeout, err = time.ParseDuration(value)
		return err == nil && o.config.Timeout > 0
	case "compress":
		on, err := strconv.ParseBool(value)
		return err == nil && o.config.Apply(mysql.EnableCompression(on)) == nil
	case "allowCleartextPasswords":
		o.config.AllowCleartextPasswords, err = strconv.ParseBool(value)
	case "charset", "collation", "parseTime", "loc":
		// Connection strings often carry these. They cannot change an answer.
	default:
		return false
	}
	return err == nil
}

func (o *options) applyTLS(local bool) {
	switch {
	case o.mode != tlsUnset:
	case o.tls.RootCAs != nil:
		o.mode = tlsVerified
	case local:
		o.mode = tlsOff
	default:
		o.mode = tlsPreferred
	}
	if o.mode != tlsOff {
		o.tls.InsecureSkipVerify = o.mode != tlsVerified
		o.config.TLS, o.config.AllowFallbackToPlaintext = o.tls, o.mode == tlsPreferred
	}
}
