package session

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/catalog/roles"
	"fedproxy/session/settings"
	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/wire"
)

// set implements SET and RESET.
func (s *Session) set(n *pg.VariableSetStmt) (tag string, err error) {
	switch {
	case s.tx.isBlock():
	case n.Name == "TRANSACTION":
		s.notify(wire.Warning, outsideBlock("SET TRANSACTION"))
	case n.IsLocal:
		s.notify(wire.Warning, outsideBlock("SET LOCAL"))
	}
	switch n.Kind {
	case pg.VariableSetKind_VAR_RESET_ALL:
		s.settings.ResetAll()
		return "RESET", nil
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", s.assign(n.Name, s.initialText(n.Name), false)
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch n.Name {
		case "TRANSACTION":
			return "SET", s.setModes("", n.Args, true)
		case "SESSION CHARACTERISTICS":
			return "SET", s.setModes("default_", n.Args, n.IsLocal)
		default:
			return "", pgerr.Unsupported("SET %s", n.Name)
		}
	default:
		text, err := s.assignedText(n)
		if err != nil {
			return "", err
		}
		return "SET", s.assign(n.Name, text, n.IsLocal)
	}
}

// initialText returns what RESET gives a setting, which is empty for one that a user made up.
func (s *Session) initialText(name string) string {
	text, _ := s.settings.Initial().Show(name)
	return text
}

// setModes applies the options of BEGIN or SET TRANSACTION, or with a prefix makes them defaults.
func (s *Session) setModes(prefix string, modes []*pg.Node, local bool) error {
	for _, mode := range modes {
		option := mode.GetDefElem()
		if err := s.assign(prefix+option.Defname, optionText(option.Arg), local); err != nil {
			return err
		}
	}
	return nil
}

// assignedText returns the value of a SET as one text.
func (s *Session) assignedText(n *pg.VariableSetStmt) (string, error) {
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return s.initialText(n.Name), nil
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return s.settings.Values().Show(n.Name)
	}
	setting := settings.Lookup(n.Name)
	if len(n.Args) > 1 && (setting == nil || !setting.List) {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", n.Name)
	}
	words := make([]string, len(n.Args))
	for i, arg := range n.Args {
		switch words[i] = optionText(arg); {
		case arg.GetTypeCast() != nil:
			words[i] = fmt.Sprintf("INTERVAL '%s'", optionText(arg.GetTypeCast().Arg))
		case arg.GetAConst() == nil:
			return "", pgerr.New(pgerr.SyntaxError, "SET takes only constants")
		case setting == settings.SearchPath && arg.GetAConst().GetSval() != nil:
			words[i] = functions.QuoteIdent(words[i])
		}
	}
	return strings.Join(words, ", "), nil
}

// assign changes a setting from a statement.
func (s *Session) assign(name, text string, local bool) error {
	if err := s.checkMode(name, text, s.tx.queried || len(s.tx.savepoints) > 1); err != nil {
		return err
	}
	return s.assignAs(s.roles(), name, text, local)
}

// assignAs is the part of assign that set_config shares, and so is safe on any goroutine.
func (s *Session) assignAs(known *roles.Set, name, text string, local bool) error {
	switch settings.Lookup(name) {
	case settings.Role:
		return s.setRole(known, text, local)
	case settings.SessionAuthorization:
		return s.setAuthorization(known, text, local)
	default:
		return s.settings.Set(name, text, local)
	}
}

// checkMode refuses a late change to a transaction's mode, except to make it read-only.
func (s *Session) checkMode(name, text string, late bool) error {
	mode := settings.Lookup(name)
	if !late || mode == nil || !mode.OfTransaction() {
		return nil
	}
	values := s.settings.Values()
	changed, err := values.With(name, text)
	if err != nil || changed.Text(mode) == values.Text(mode) || mode == settings.TransactionReadOnly && changed.Bool(mode) {
		return err
	}
	return pgerr.New(pgerr.ActiveSQLTransaction, "%s must be set before any query or savepoint", mode.Name)
}

func (s *Session) setRole(known *roles.Set, role string, local bool) error {
	user := s.settings.Values().Text(settings.SessionAuthorization)
	if role != settings.NoRole {
		if known.Role(role) == nil {
			return pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, role)
		}
		if !known.IsMember(user, role) {
			return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, role)
		}
		user = role
	}
	s.settings.SetFact(settings.Role, role, local)
	s.settings.SetFact(settings.IsSuperuser, strconv.FormatBool(known.IsSuperuser(user)), local)
	return nil
}

func (s *Session) setAuthorization(known *roles.Set, user string, local bool) error {
	if known.Role(user) == nil {
		return pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, user)
	}
	if user != s.client.User && !known.IsSuperuser(s.client.User) {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, user)
	}
	s.settings.SetFact(settings.SessionAuthorization, user, local)
	return s.setRole(known, settings.NoRole, local)
}

// show implements SHOW.
func (s *Session) show(name string) (*result, error) {
	values := s.settings.Values()
	if name == "all" {
		var rows [][]types.Value
		for _, setting := range settings.All {
			if !setting.Hidden {
				rows = append(rows, []types.Value{types.NewStr(setting.Name), types.NewStr(values.Text(setting)), types.NewStr(setting.Description)})
			}
		}
		return listed("SHOW", textShape("name", "setting", "description"), rows), nil
	}
	text, err := values.Show(name)
	if err != nil {
		return nil, err
	}
	if setting := settings.Lookup(name); setting != nil {
		name = setting.Name
	}
	return listed("SHOW", textShape(name), [][]types.Value{{types.NewStr(text)}}), nil
}
