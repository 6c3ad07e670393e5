package functions_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/types"
)

var update = flag.Bool("update", false, "rewrite the lists in docs/functions.md")

const (
	manualPath = "../../docs/functions.md"
	// listsMark ends the part of the manual that people write.
	listsMark = "<!-- Generated from here on: go test ./sql/functions -run Manual -update -->\n"
)

func TestManualIsCurrent(t *testing.T) {
	manual, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, lists, _ := strings.Cut(string(manual), listsMark)
	want := section("Functions", functions.KindFunction) + section("Aggregates", functions.KindAggregate) +
		section("Window functions", functions.KindWindow) + section("Operators", functions.KindOperator)
	if *update {
		if err := os.WriteFile(manualPath, []byte(introduction+listsMark+want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, lists); diff != "" {
		t.Errorf("run go test ./sql/functions -run Manual -update (-want +got):\n%s", diff)
	}
}

// section lists a name a row, leaving out the internal names behind operators, such as int4pl.
func section(title string, kind functions.Kind) string {
	internal := internalNames()
	var names []string
	overloads := map[string][]string{}
	for f := range functions.All() {
		if f.Kind == kind && f.Implemented() && !internal[f.Name] {
			names, overloads[f.Name] = append(names, f.Name), append(overloads[f.Name], arguments(f))
		}
	}
	table := "\n## " + title + "\n\n| Name | Arguments |\n|---|---|\n"
	for _, name := range slices.Compact(names) {
		table += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), strings.Join(overloads[name], " "))
	}
	return table
}

func internalNames() map[string]bool {
	behindOperator := map[types.OID]bool{}
	for _, op := range signatures.Operators() {
		behindOperator[op.Proc] = true
	}
	internal := map[string]bool{}
	for _, p := range signatures.Procs() {
		internal[p.Name] = internal[p.Name] || behindOperator[p.OID]
	}
	for name := range strings.FieldsSeq(`array_append array_prepend array_cat starts_with
		json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text`) {
		internal[name] = false
	}
	return internal
}

func arguments(f *functions.Func) string {
	names := make([]string, len(f.Args))
	for i, oid := range f.Args {
		if f.Variadic != 0 && i == len(f.Args)-1 {
			names[i] = f.Variadic.Type().Info().Name + "..."
		} else if t := oid.Type(); t.IsArray() {
			names[i] = t.Elem().Info().Name + "[]"
		} else {
			names[i] = t.Info().Name
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}
