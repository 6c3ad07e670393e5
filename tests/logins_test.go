package tests

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"fedproxy/internal/testenv"
)

// loginURL is the proxy's URL for another user, with other parameters.
func loginURL(t *testing.T, proxy *testenv.Proxy, user, password, parameters string) string {
	t.Helper()
	u, err := url.Parse(proxy.URL)
	if err != nil {
		t.Fatal(err)
	}
	u.User, u.RawQuery = url.UserPassword(user, password), parameters
	return u.String()
}

func tryLogin(t *testing.T, proxy *testenv.Proxy, user, password, parameters string) error {
	conn, err := pgx.Connect(patient(t), loginURL(t, proxy, user, password, parameters))
	if err != nil {
		return err
	}
	return conn.Close(context.Background())
}

func generatedPassword(t *testing.T, dir string) string {
	t.Helper()
	path := filepath.Join(dir, "data", "admin-password")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the password's file: %v, %v", info.Mode(), err)
	}
	return strings.TrimSpace(string(text))
}

func TestLogins(t *testing.T) {
	dir := t.TempDir()
	proxy := startProxy(t, dir, "--auth=scram", "--log-level=debug")
	password := generatedPassword(t, dir)
	admin := testenv.Connect(t, loginURL(t, proxy, "admin", password, ""))
	mustRun(t, admin, `
		CREATE USER ann PASSWORD 'pässwort'; CREATE ROLE team PASSWORD 'hunter2'; CREATE USER bare;
		CREATE USER late PASSWORD 'hunter2' VALID UNTIL '2001-01-01'; CREATE USER barred PASSWORD 'hunter2' CONNECTION LIMIT 0`)
	wantValue(t, testenv.Connect(t, admin.Config().ConnString()), "SELECT count(*) FROM pg_stat_activity WHERE query LIKE '%hun' || 'ter2%'", "0")
	for _, c := range []struct{ user, password, code string }{
		{"admin", "hunter2", "28P01"}, {"nobody", "hunter2", "28P01"}, {"bare", "hunter2", "28P01"}, {"late", "hunter2", "28P01"},
		{"team", "hunter2", "28000"}, {"barred", "hunter2", "53300"},
	} {
		wantState(t, tryLogin(t, proxy, c.user, c.password, "sslmode=disable"), c.code)
	}
	wantState(t, tryLogin(t, proxy, "admin", password, "dbname=other"), "3D000")

	verified := "sslmode=verify-full&channel_binding=require&sslrootcert=" + filepath.Join(dir, "data", "tls.crt")
	psql := exec.Command(testenv.PostgresProgram("psql"), "-XAtc", "ALTER ROLE ann PASSWORD 'changed'", loginURL(t, proxy, "ann", "pässwort", verified))
	if output, err := psql.CombinedOutput(); err != nil {
		t.Fatalf("psql: %v: %s", err, output)
	}
	mustRun(t, admin, `BEGIN; CREATE USER undone PASSWORD 'hunter2'; ALTER ROLE undone NOINHERIT; ROLLBACK;
		BEGIN; ALTER ROLE ann SET statement_timeout = '7min'; SAVEPOINT s; ALTER ROLE ann NOLOGIN; ROLLBACK TO s; COMMIT`)
	if log := proxy.Log(); strings.Contains(log, password) || strings.Contains(log, "hunter2") {
		t.Error("the log holds a password")
	}
	if _, err := testenv.StartProxy(t.Context(), t.TempDir(), "--data-dir="+filepath.Join(dir, "data")); err == nil {
		t.Error("a second server started in the same folder")
	}

	if err := proxy.Stop(); err != nil {
		t.Fatal(err)
	}
	proxy = startProxy(t, t.TempDir(), "--auth=scram", "--require-tls", "--data-dir="+filepath.Join(dir, "data"))
	wantState(t, tryLogin(t, proxy, "ann", "changed", "sslmode=disable"), "28000")
	wantState(t, tryLogin(t, proxy, "undone", "hunter2", verified), "28P01")
	ann := testenv.Connect(t, loginURL(t, proxy, "ann", "changed", verified))
	wantValue(t, ann, "SHOW statement_timeout", "7min")
	mustRun(t, testenv.Connect(t, loginURL(t, proxy, "admin", password, verified)), "DROP ROLE ann")
	wantState(t, ann.PgConn().WaitForNotification(patient(t)), "57P01")
}

func TestGrants(t *testing.T) {
	db := testenv.New(t, testenv.Postgres)
	db.Exec(t, "CREATE TABLE open AS SELECT 1 AS n; CREATE TABLE salaries AS SELECT 2 AS n")
	proxy := startProxy(t, t.TempDir(), "--source=crm="+db.URL)
	admin := testenv.Connect(t, proxy.URL)
	mustRun(t, admin, "CREATE ROLE readers; CREATE USER ann IN ROLE readers")
	ann := testenv.Connect(t, loginURL(t, proxy, "ann", "", "sslmode=disable"))
	const listed = `SELECT concat((SELECT string_agg(nspname, ',') FROM pg_namespace WHERE nspname = 'crm'), ':',
		(SELECT string_agg(relname, ',' ORDER BY relname) FROM pg_class WHERE relname IN ('open', 'salaries')))`

	t.Run("a new user sees nothing", func(t *testing.T) {
		for _, sql := range []string{"TABLE crm.open", "TABLE crm.missing", "EXPLAIN TABLE crm.open", "COPY crm.open TO STDOUT"} {
			wantFailure(t, ann, sql, "42501")
		}
		if e := wantFailure(t, ann, "TABLE salaries", "42P01"); strings.Contains(e.Hint+e.Detail, "crm") {
			t.Errorf("the error gives the schema away: %#v", e)
		}
		wantValue(t, ann, listed, ":")
		wantValue(t, ann, "SET search_path = crm, public; SELECT current_schemas(false)", "{public}")
	})
	t.Run("a user cannot promote themselves", func(t *testing.T) {
		for _, sql := range []string{
			"GRANT USAGE ON SCHEMA crm TO ann", "GRANT pg_read_all_data TO ann", "ALTER ROLE ann SUPERUSER", "CREATE USER bob",
			"ALTER ROLE ann PASSWORD 'x' VALID UNTIL 'infinity'", "ALTER ROLE admin PASSWORD 'x'", "ALTER ROLE admin SET search_path = x",
			"DROP ROLE readers", "DROP OWNED BY readers", "SET ROLE admin", "SET SESSION AUTHORIZATION admin",
			"SELECT set_config('role', 'admin', false)", "SELECT set_config('session_authorization', 'admin', false)",
			fmt.Sprintf("SELECT pg_cancel_backend(%d)", admin.PgConn().PID()), fmt.Sprintf("SELECT pg_terminate_backend(%d)", admin.PgConn().PID()),
		} {
			wantFailure(t, ann, sql, "42501")
		}
		wantState(t, tryLogin(t, proxy, "ann", "", "role=admin"), "55P02")
		wantValue(t, ann, "SELECT string_agg(usename, ',') FROM pg_stat_activity", "ann")
		wantValue(t, admin, "SELECT count(*) FROM pg_stat_activity WHERE usename = 'ann'", "1")
	})
	t.Run("grants open one table at a time", func(t *testing.T) {
		mustRun(t, admin, "GRANT SELECT ON crm.open TO readers")
		wantFailure(t, ann, "TABLE crm.open", "42501")
		mustRun(t, admin, "GRANT USAGE ON SCHEMA crm TO readers")
		wantValue(t, ann, "PREPARE p AS TABLE crm.open; EXECUTE p", "1")
		wantFailure(t, ann, "SELECT (TABLE crm.salaries)", "42501")
		wantValue(t, ann, listed, "crm:open")
		mustRun(t, admin, "GRANT SELECT ON ALL TABLES IN SCHEMA crm TO PUBLIC")
		wantValue(t, ann, "TABLE salaries", "2")
	})
	t.Run("revoking takes effect at once", func(t *testing.T) {
		wantFailure(t, admin, "DROP ROLE readers", "2BP01")
		mustRun(t, admin, "REVOKE ALL ON ALL TABLES IN SCHEMA crm FROM PUBLIC; REVOKE SELECT ON crm.open FROM readers")
		wantFailure(t, ann, "EXECUTE p", "42501")
		wantFailure(t, admin, "SET ROLE ann; TABLE crm.salaries", "42501")
		mustRun(t, admin, "DROP OWNED BY readers; DROP ROLE readers; GRANT pg_read_all_data TO ann")
		wantValue(t, ann, "EXECUTE p", "1")
	})
	t.Run("mistakes", func(t *testing.T) {
		for sql, code := range map[string]string{
			"CREATE ROLE ann": "42710", "CREATE ROLE pg_mine": "42939", "DROP ROLE nobody": "42704", "DROP ROLE admin": "55006",
			"ALTER ROLE admin NOLOGIN": "42501", "GRANT ann TO ann": "0LP01", "GRANT USAGE ON SCHEMA crm TO nobody": "42704",
			"GRANT USAGE ON SCHEMA nowhere TO ann": "3F000", "GRANT SELECT ON crm.missing TO ann": "42P01",
			"GRANT SELECT (n) ON crm.open TO ann": "0A000", "CREATE ROLE x LOGIN NOLOGIN": "42601",
		} {
			wantFailure(t, admin, sql, code)
		}
	})
}
