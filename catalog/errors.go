package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"fedproxy/catalog/mount"
	"fedproxy/catalog/system"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

const (
	// hintPatience bounds the wait for schemas that are read only for a hint.
	hintPatience = time.Second
	maxHints     = 5
)

// missing reports an unknown table, and the schemas that have one of that name.
func (v *View) missing(ctx context.Context, parts []string) error {
	unknown := pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, strings.Join(parts, "."))
	entries, err := mount.Survey{Need: mount.Need{Start: v.need.Start, Patience: hintPatience}, Wanted: v.canUse}.Run(ctx, v.catalog.mounts)
	if err != nil {
		return err
	}
	var candidates []string
	for _, entry := range entries {
		if t := entry.Listing.Table(parts[len(parts)-1]); t != nil && v.roles.CanSelect(v.user, t.Schema, t.Name) {
			candidates = append(candidates, system.QualifiedName(t.Schema, t.Name))
		}
	}
	if len(candidates) == 0 {
		return unknown
	}
	slices.Sort(candidates)
	return unknown.WithHint("Perhaps you meant %s.", strings.Join(candidates[:min(len(candidates), maxHints)], " or "))
}

func schemaDenied(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for schema %s", name)
}

func clash(a, b *mount.Schema) error {
	return pgerr.New(pgerr.DuplicateSchema, `schema name "%s" is ambiguous`, a.Name).
		WithDetail(`It stands for schema "%s" of source "%s" and for schema "%s" of source "%s".`,
			a.Remote.Name, a.Mount.Name, b.Remote.Name, b.Mount.Name).
		WithHint("Write source.schema.table, or rename a source.")
}

func kindName(kind plan.TableKind) string {
	switch kind {
	case plan.KindView:
		return "view"
	case plan.KindMaterializedView:
		return "materialized view"
	case plan.KindForeignTable:
		return "foreign table"
	default:
		return "table"
	}
}
