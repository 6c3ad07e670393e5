// Command gen copies the tables that package types embeds out of a real
// PostgreSQL 15, found through libpq's PG* environment variables.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgconn"
)

// tables maps each file to its query. Objects from 10000 on are numbered anew by each build.
var tables = map[string]string{
	"pg_type.csv": `SELECT * FROM pg_type WHERE oid < 10000 ORDER BY oid`,
	// The abbreviations marked with a zone are those whose offset has changed over time.
	"datetime/abbreviations.csv": `
		SELECT lower(abbrev) AS abbrev, extract(epoch FROM utc_offset)::int AS seconds, is_dst,
		       (regexp_match(pg_read_file(setting || '/timezonesets/Default'),
		                     '^' || abbrev || '\s+([A-Za-z]\S+)', 'n'))[1] AS zone
		FROM pg_timezone_abbrevs, pg_config WHERE name = 'SHAREDIR' ORDER BY 1`,
	"datetime/zones.csv": `
		SELECT name FROM pg_timezone_names
		WHERE name !~ '^(posix|right)/' AND name NOT IN ('localtime', 'posixrules') ORDER BY name COLLATE "C"`,
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, "")
	if err != nil {
		return err
	}
	for file, query := range tables {
		var data bytes.Buffer
		if _, err := conn.CopyTo(ctx, &data, "COPY ("+query+") TO STDOUT (FORMAT csv, HEADER)"); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := os.WriteFile(file, data.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return conn.Close(ctx)
}
