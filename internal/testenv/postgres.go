package testenv

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// PostgresProgram returns the path of one of PostgreSQL 15's programs, such as
// psql. They are where Debian puts them, unless $FEDPROXY_TEST_PGBIN names a folder.
func PostgresProgram(name string) string {
	if dir := os.Getenv("FEDPROXY_TEST_PGBIN"); dir != "" {
		return filepath.Join(dir, name)
	}
	return filepath.Join("/usr/lib/postgresql/15/bin", name)
}

func (s Server) initializePostgres(ctx context.Context, password string) error {
	data, passwordFile := s.path("data"), s.path("password")
	command, err := postgresCommand(ctx, "initdb", options("pgdata="+data, "username=postgres", "pwfile="+passwordFile,
		"auth=scram-sha-256", "encoding=UTF8", "locale=C.UTF-8", "no-sync")...)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(data, 0o700), os.WriteFile(passwordFile, []byte(password), 0o600)); err != nil {
		return err
	}
	if owner := command.SysProcAttr.Credential; owner != nil {
		uid, gid := int(owner.Uid), int(owner.Gid)
		if err := errors.Join(os.Chown(data, uid, gid), os.Chown(passwordFile, uid, gid)); err != nil {
			return err
		}
	}
	return run(command)
}

func (s Server) servePostgres(ctx context.Context, port string) (*exec.Cmd, error) {
	args := options("listen_addresses=127.0.0.1", "port="+port, "unix_socket_directories=", "TimeZone=UTC",
		"fsync=off", "synchronous_commit=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0",
		"log_min_messages=fatal", "log_min_error_statement=fatal")
	return postgresCommand(ctx, "postgres", append(append([]string{"-D", s.path("data")}, args...), options(s.Settings...)...)...)
}

// postgresCommand runs a program as the user postgres if we are root, whom PostgreSQL refuses.
func postgresCommand(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	command := exec.CommandContext(ctx, PostgresProgram(program), args...)
	command.Dir = "/"
	command.SysProcAttr = &syscall.SysProcAttr{}
	if os.Geteuid() != 0 {
		return command, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
	command.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return command, errors.Join(uidErr, gidErr)
}
