package bind

import (
	"fmt"
	"slices"
	"strings"

	"fedproxy/sql/pgerr"
)

var systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// knownItems returns the items of every enclosing query, innermost first, visible or not.
func (b *binder) knownItems() []*item {
	var all []*item
	for l := b.level; l != nil; l = l.parent {
		all = append(all, l.items...)
	}
	return all
}

func (b *binder) missingItem(name string, at int32) error {
	invalid := b.errorAt(at, pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name)
	for _, it := range b.knownItems() {
		if it.name == name {
			return invalid.WithHint(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
		}
		if it.table != nil && it.table.Name == name {
			return invalid.WithHint(`Perhaps you meant to reference the table alias "%s".`, it.name)
		}
	}
	return b.errorAt(at, pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// missingColumn is the error for a name that owner lacks, or that every item lacks if owner is nil.
func (b *binder) missingColumn(owner *item, name string, at int32) error {
	items := b.knownItems()
	if slices.Contains(systemColumns, name) && slices.ContainsFunc(items, func(it *item) bool { return it.table != nil }) {
		return b.unsupported(at, `system column "%s"`, name)
	}
	err := b.errorAt(at, pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	if owner != nil {
		err.Message = fmt.Sprintf("column %s.%s does not exist", owner.name, name)
	}
	switch near, distance := nearestColumns(items, name); {
	case len(near) == 0 || len(near) > 2:
		return err
	case distance == 0 && owner == nil:
		return err.WithHint(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, near[0].name)
	default:
		return err.WithHint("Perhaps you meant to reference %s.", describeColumns(near))
	}
}

type ownedColumn struct {
	*item
	column string
}

func describeColumns(columns []ownedColumn) string {
	phrases := make([]string, len(columns))
	for i, c := range columns {
		phrases[i] = fmt.Sprintf(`the column "%s.%s"`, c.name, c.column)
	}
	return strings.Join(phrases, " or ")
}

// nearestColumns returns the columns that name is most likely a misspelling of.
func nearestColumns(items []*item, name string) (nearest []ownedColumn, distance int) {
	const mostEdits = 3
	distance = min(mostEdits, len(name)/2)
	for _, it := range items {
		for _, c := range it.columns {
			d := editDistance([]rune(name), []rune(c.name))
			if d < distance {
				nearest, distance = nil, d
			}
			if d == distance {
				nearest = append(nearest, ownedColumn{it, c.name})
			}
		}
	}
	return nearest, distance
}

// editDistance counts the insertions, deletions and replacements that turn a into b.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
