package session

import (
	"regexp"
	"strconv"
	"strings"

	"fedproxy/catalog/roles"
	"fedproxy/session/settings"
	"fedproxy/sql/pgerr"
)

// startupSettings applies to the server's defaults those of the role, then the
// startup packet's options, then its other parameters.
func startupSettings(values *settings.Values, role *roles.Role, parameters map[string]string) (*settings.Values, error) {
	options, err := parseOptions(parameters["options"])
	if err != nil {
		return nil, err
	}
	delete(parameters, "options")
	if mode, asked := parameters["replication"]; asked {
		if on, ok := settings.ParseBool(mode); on || !ok {
			return nil, pgerr.Unsupported("replication")
		}
		delete(parameters, "replication")
	}
	for _, layer := range []map[string]string{role.Settings, options, parameters} {
		if values, err = values.WithAll(layer); err != nil {
			return nil, err
		}
	}
	return values.WithFact(settings.SessionAuthorization, role.Name).
		WithFact(settings.IsSuperuser, strconv.FormatBool(role.Superuser)), nil
}

var (
	optionWord   = regexp.MustCompile(`(?s)(?:\\.|\S)+`)
	optionEscape = regexp.MustCompile(`(?s)\\(.)`)
)

// parseOptions reads "-c name=value" and "--name=value", in which a backslash protects a space.
func parseOptions(text string) (map[string]string, error) {
	options := map[string]string{}
	words := optionWord.FindAllString(text, -1)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, assigns := strings.Cut(optionEscape.ReplaceAllString(word, "$1"), "=")
		if !assigns || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", words[i]).
				WithHint("Write options as -c name=value.")
		}
		options[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	return options, nil
}
