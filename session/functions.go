package session

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"fedproxy/catalog/system"
	"fedproxy/session/settings"
	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// The functions that read or change a session.
func init() {
	define("current_setting", (*scope).currentSetting)
	define("set_config", (*scope).setConfig)
	define("current_schema", (*scope).currentSchema)
	define("current_schemas", (*scope).currentSchemas)
	define("pg_cancel_backend", func(sc *scope, args []types.Value) (types.Value, error) {
		return sc.signal(args[0], (*Session).Cancel)
	})
	define("pg_terminate_backend", func(sc *scope, args []types.Value) (types.Value, error) {
		return sc.signal(args[0], func(s *Session) { s.client.Terminate(errTerminated) })
	})

	defineFact("version", (*scope).version)
	defineFact("current_user getpgusername", func(sc *scope) types.Value { return types.NewStr(sc.user) })
	defineFact("session_user", func(sc *scope) types.Value { return sc.setting("session_authorization") })
	defineFact("pg_client_encoding", func(sc *scope) types.Value { return sc.setting("client_encoding") })
	defineFact("getdatabaseencoding", func(sc *scope) types.Value { return sc.setting("server_encoding") })
	defineFact("current_database", func(*scope) types.Value { return types.NewStr(system.DatabaseName) })
	defineFact("pg_backend_pid", func(sc *scope) types.Value { return types.NewInt(int64(sc.session.client.PID)) })
	defineFact("inet_client_port", func(sc *scope) types.Value { return types.NewInt(int64(sc.session.client.Address.Port())) })
	defineFact("inet_server_port", func(sc *scope) types.Value { return types.NewInt(int64(sc.session.client.ServerAddress.Port())) })
	defineFact("pg_postmaster_start_time pg_conf_load_time", func(sc *scope) types.Value { return timestamp(sc.session.manager.started) })
	defineFact("txid_current", func(sc *scope) types.Value { return types.NewInt(sc.transactionID) })
	defineFact("pg_is_in_recovery", func(*scope) types.Value { return types.NewBool(false) })
	// No function takes an advisory lock, so there is none to release.
	defineFact("pg_advisory_unlock_all", func(*scope) types.Value { return types.NewStr("") })
}

func define(pattern string, f func(*scope, []types.Value) (types.Value, error)) {
	functions.Define(pattern, func(c *functions.Call, args []types.Value) (types.Value, error) {
		sc, ok := c.Env.Session.(*scope)
		if !ok {
			return types.Null, pgerr.Unsupported("%s outside a session", pattern)
		}
		return f(sc, args)
	})
}

func defineFact(pattern string, f func(*scope) types.Value) {
	define(pattern, func(sc *scope, _ []types.Value) (types.Value, error) { return f(sc), nil })
}

func (sc *scope) version() types.Value {
	return types.NewStr(fmt.Sprintf("PostgreSQL %s (fedproxy %s) on %s-%s, compiled by %s, 64-bit",
		settings.ServerVersion, sc.session.manager.config.Version, runtime.GOARCH, runtime.GOOS, runtime.Version()))
}

// setting returns the value of a setting that exists.
func (sc *scope) setting(name string) types.Value {
	return types.NewStr(sc.session.settings.Values().Text(settings.Lookup(name)))
}

func (sc *scope) currentSetting(args []types.Value) (types.Value, error) {
	text, err := sc.session.settings.Values().Show(args[0].Str())
	if missingOK := len(args) > 1 && args[1].Bool(); err != nil && missingOK {
		return types.Null, nil
	}
	return types.NewStr(text), err
}

func (sc *scope) setConfig(args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	}
	// The strings may lie in a batch, which they would keep in memory.
	s, name, text := sc.session, strings.Clone(args[0].Str()), strings.Clone(args[1].Str())
	if args[1].IsNull() {
		text = s.initialText(name)
	}
	if err := s.checkMode(name, text, true); err != nil {
		return types.Null, err
	}
	if err := s.assignAs(sc.roles, name, text, args[2].Bool()); err != nil {
		return types.Null, err
	}
	return sc.currentSetting(args[:1])
}

// usableSchemas returns the schemas of a path that exist and that the user may use.
func (sc *scope) usableSchemas(path []string) ([]string, error) {
	var usable []string
	for _, schema := range path {
		if slices.Contains(usable, schema) || !system.IsSchema(schema) && !sc.roles.CanUseSchema(sc.user, schema) {
			continue
		}
		exists, err := sc.view.HasSchema(sc.env.Ctx, schema)
		if err != nil {
			return nil, err
		}
		if exists {
			usable = append(usable, schema)
		}
	}
	return usable, nil
}

func (sc *scope) currentSchema([]types.Value) (types.Value, error) {
	schemas, err := sc.usableSchemas(sc.SearchPath())
	if len(schemas) == 0 {
		return types.Null, err
	}
	return types.NewStr(schemas[0]), nil
}

func (sc *scope) currentSchemas(args []types.Value) (types.Value, error) {
	path := sc.SearchPath()
	if args[0].Bool() {
		path = system.FullPath(path)
	}
	schemas, err := sc.usableSchemas(path)
	return textArray(schemas), err
}

// signal does something to the session with a process id, if the user may.
func (sc *scope) signal(pid types.Value, act func(*Session)) (types.Value, error) {
	switch target := sc.session.manager.find(uint32(pid.Int())); {
	case target == nil:
		sc.session.warnLater(pgerr.New(pgerr.Warning, "PID %d is not a PostgreSQL backend process", pid.Int()))
		return types.NewBool(false), nil
	case !sc.oversees(target):
		return types.Null, pgerr.New(pgerr.InsufficientPrivilege, "must be a superuser to signal another user's session")
	default:
		act(target)
		return types.NewBool(true), nil
	}
}
