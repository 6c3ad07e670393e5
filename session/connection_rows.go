package session

import (
	"crypto/tls"
	"strings"

	"fedproxy/catalog/system"
	"fedproxy/sql/types"
)

// connectionRows describes each session that the user oversees.
func (sc *scope) connectionRows(describe func(*Session) system.Row) []system.Row {
	var rows []system.Row
	for _, s := range sc.session.manager.all() {
		if sc.oversees(s) {
			row := describe(s)
			row["pid"] = types.NewInt(int64(s.client.PID))
			rows = append(rows, row)
		}
	}
	return rows
}

func (s *Session) tlsRow() system.Row {
	state := s.client.TLS
	row := system.Row{"ssl": types.NewBool(state != nil)}
	if state != nil {
		row["version"] = types.NewStr(strings.ReplaceAll(tls.VersionName(state.Version), " ", "v"))
		row["cipher"] = types.NewStr(tls.CipherSuiteName(state.CipherSuite))
	}
	return row
}

// gssRow is the same for all, since fedproxy declines GSSAPI.
func (*Session) gssRow() system.Row {
	return system.Row{"gss_authenticated": types.NewBool(false), "encrypted": types.NewBool(false)}
}
