package tpc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

func TestSuitesAreWhole(t *testing.T) {
	for suite, want := range map[Suite]struct{ tables, queries int }{H: {8, 22}, DS: {24, 99}} {
		d, err := Generate(t.Context(), suite, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		if len(d.Tables) != want.tables || len(d.Queries) != want.queries {
			t.Errorf("%s has %d tables and %d queries", suite, len(d.Tables), len(d.Queries))
		}
		for _, table := range d.Tables {
			if err := d.db.Exec(t.Context(), "DROP TABLE "+table.Name+"; "+table.Definition()); err != nil {
				t.Errorf("%s: %v", table.Name, err)
			}
		}
	}
}

func TestFilesHoldTheRows(t *testing.T) {
	const scale = 0.001
	d, err := Generate(t.Context(), H, scale)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	dir, err := Files(t.Context(), H, scale, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range d.Tables {
		file, err := os.ReadFile(filepath.Join(dir, table.Name+".tsv"))
		if want := rowsAsText(t, d, table); err != nil || want == "" || string(file) != want {
			t.Errorf("the file of %s differs from its rows (error %v)", table.Name, err)
		}
	}
}

func rowsAsText(t *testing.T, d *Data, table Table) string {
	t.Helper()
	stream, err := d.Rows(t.Context(), table)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := batch.Collect(stream)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	format := types.DefaultFormat()
	for _, row := range rows {
		fields := make([]string, len(row))
		for i, v := range row {
			fields[i] = string(types.AppendText(nil, table.Columns[i].Type, v, format))
		}
		text.WriteString(strings.Join(fields, "\t") + "\n")
	}
	return text.String()
}
