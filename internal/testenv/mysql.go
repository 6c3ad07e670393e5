package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
)

func mysqld() string { return ToolPath("mysql", "bin", "mysqld") }

func (s Server) initializeMySQL(ctx context.Context, password string) error {
	// The built-in root has no password, but logs in only through the socket, which is in a private folder.
	script := fmt.Sprintf("CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '%s';\n"+
		"GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n", password)
	if err := os.WriteFile(s.path("init.sql"), []byte(script), 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(s.path("data"), 0o700); err != nil {
		return err
	}
	if s.Kind == MariaDB {
		return run(s.mysqlCommand(ctx, "mariadb-install-db", "skip-test-db", "skip-name-resolve"))
	}
	return run(s.mysqlCommand(ctx, mysqld(), "initialize-insecure"))
}

func (s Server) serveMySQL(ctx context.Context, port string) *exec.Cmd {
	settings := append([]string{
		"bind-address=127.0.0.1", "port=" + port, "skip-name-resolve", "init-file=" + s.path("init.sql"),
		"socket=" + s.path("data", "mysqld.sock"), "pid-file=" + s.path("data", "mysqld.pid"),
		"character-set-server=utf8mb4", "local-infile=1", "skip-log-bin",
		"innodb-flush-log-at-trx-commit=0", "innodb-doublewrite=0", "innodb-flush-method=nosync",
	}, s.Settings...)
	if s.Kind == MariaDB {
		return s.mysqlCommand(ctx, "/usr/sbin/mariadbd", settings...)
	}
	return s.mysqlCommand(ctx, mysqld(), append(settings, "mysqlx=0")...)
}

func (s Server) mysqlCommand(ctx context.Context, program string, settings ...string) *exec.Cmd {
	args := options("no-defaults", "datadir="+s.path("data"))
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return exec.CommandContext(ctx, program, append(args, options(settings...)...)...)
}
