package tests

import (
	"fmt"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

// The keys span the whole table, so neither a range nor a coarse filter would pass.
func TestScatteredKeysMakeMySQLSendOnlyTheirRows(t *testing.T) {
	const keys, rows, width = 60_000, 600_000, 40
	for _, kind := range testenv.MySQLKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			rig := harness.New(t)
			crm, shop := rig.Source(t, "crm", testenv.Postgres), rig.Source(t, "shop", kind)
			crm.Exec(t, fmt.Sprintf(`CREATE TABLE picks AS SELECT i * 7919 %% %d AS id FROM generate_series(1, %d) i; ANALYZE picks`, rows, keys))
			shop.Exec(t, fmt.Sprintf(`
				CREATE TABLE events (id int PRIMARY KEY, payload varchar(%d) NOT NULL);
				INSERT INTO events WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
				SELECT a.i * 1000 + b.i, lpad(a.i * 1000 + b.i, %[1]d, 'x') FROM n a, n b WHERE a.i < %d ORDER BY 1;
				ANALYZE TABLE events`, width, rows/1000))
			rig.Start(t)

			before := shop.BytesSent(t)
			answer := rig.Query(t, "SELECT p.id, e.payload FROM crm.picks p JOIN shop.events e USING (id)")
			sent := shop.BytesSent(t) - before
			if len(answer.Rows) != keys {
				t.Errorf("got %d rows, want %d", len(answer.Rows), keys)
			}
			// A row also carries its key and some framing.
			if sent < keys*width || sent > keys*(width+20) {
				t.Errorf("the server sent %d bytes for %d rows of %d bytes", sent, keys, width)
			}
		})
	}
}
