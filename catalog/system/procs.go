package system

import (
	"slices"
	"strings"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// The functions that describe the built-in functions. An unknown OID gives NULL.
func init() {
	for name, describe := range map[string]func(*Scope, *signatures.Proc) types.Value{
		"pg_function_is_visible":             func(s *Scope, p *signatures.Proc) types.Value { return flag(slices.Contains(s.path, p.Schema)) },
		"pg_get_function_arguments":          func(_ *Scope, p *signatures.Proc) types.Value { return text(argumentList(p, true)) },
		"pg_get_function_identity_arguments": func(_ *Scope, p *signatures.Proc) types.Value { return text(argumentList(p, false)) },
		"pg_get_function_result": func(_ *Scope, p *signatures.Proc) types.Value {
			return text(either(p.ReturnsSet, "SETOF ", "") + builtinTypeName(p.Result.Type()))
		},
	} {
		define(name, func(s *Scope, args []types.Value) (types.Value, error) {
			if p := procs().byOID[oidOf(args[0])]; p != nil {
				return describe(s, p), nil
			}
			return types.Null, nil
		})
	}
	define("oidvectortypes", func(s *Scope, args []types.Value) (types.Value, error) {
		return text(strings.Join(plan.Map(args[0].Array().Elems, func(id types.Value) string { return s.typeName(oidOf(id).Type()) }), ", ")), nil
	})
}

var modeWords = map[byte]string{'o': "OUT ", 'b': "INOUT ", 'v': "VARIADIC "}

func argumentList(p *signatures.Proc, withDefaults bool) string {
	var (
		all    []string
		inputs int
	)
	for i, id := range either(p.AllArgs != nil, p.AllArgs, p.Args) {
		var mode, name string
		if i < len(p.Modes) {
			mode = modeWords[p.Modes[i]]
		}
		if p.Names != nil && p.Names[i] != "" {
			name = functions.QuoteIdent(p.Names[i]) + " "
		}
		argument := mode + name + builtinTypeName(id.Type())
		if mode != modeWords['o'] {
			if n := inputs - (len(p.Args) - len(p.Defaults)); n >= 0 && withDefaults {
				argument += " DEFAULT " + defaultText(id, p.Defaults[n])
			}
			inputs++
		}
		all = append(all, argument)
	}
	if p.Kind != 'a' || p.AggregateKind == 'n' {
		return strings.Join(all, ", ")
	}
	// A hypothetical aggregate has one variadic argument that stands for both lists.
	direct, ordered := all[:p.DirectArgs], all[min(p.DirectArgs, len(all)-1):]
	return strings.TrimSpace(strings.Join(direct, ", ") + " ORDER BY " + strings.Join(ordered, ", "))
}

// defaultList is the text of the defaults, which belong to the last arguments.
func defaultList(p *signatures.Proc) string {
	var all []string
	for i, id := range p.Args[len(p.Args)-len(p.Defaults):] {
		all = append(all, defaultText(id, p.Defaults[i]))
	}
	return strings.Join(all, ", ")
}

func defaultText(id types.OID, value string) string {
	if category := id.Type().Info().Category; category == types.CategoryBoolean || category == types.CategoryNumeric {
		return value
	}
	return "'" + value + "'::" + builtinTypeName(id.Type())
}
