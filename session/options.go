package session

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/session/settings"
	"fedproxy/sql/pgerr"
)

// optionText returns a constant or a word of a statement as text, and "" for anything else.
func optionText(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_String_:
		return n.String_.Sval
	case *pg.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *pg.Node_Float:
		return n.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(n.Boolean.Boolval)
	case *pg.Node_AConst:
		if integer := n.AConst.GetIval(); integer != nil {
			return strconv.Itoa(int(integer.Ival))
		}
		return n.AConst.GetSval().GetSval() + n.AConst.GetFval().GetFval()
	default:
		return ""
	}
}

// optionBool reads an option that is on when it has no value.
func optionBool(option *pg.DefElem) (bool, error) {
	if option.Arg == nil {
		return true, nil
	}
	on, ok := settings.ParseBool(optionText(option.Arg))
	if !ok {
		return false, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
	}
	return on, nil
}

// optionsByName indexes a list of options, of which none may repeat.
func optionsByName(list []*pg.Node) (map[string]*pg.DefElem, error) {
	options := make(map[string]*pg.DefElem, len(list))
	for _, node := range list {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		}
		options[option.Defname] = option
	}
	return options, nil
}
