package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Spawn starts a server in a session of its own, with its output in a log file,
// and waits until ready succeeds. It fails at once if the server exits.
func Spawn(ctx context.Context, command *exec.Cmd, logPath string, ready func(context.Context) error) error {
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Setsid = true
	if err := command.Start(); err != nil {
		return err
	}
	ctx, exited := context.WithCancelCause(ctx)
	defer exited(nil)
	go func() { exited(errors.Join(errors.New("the server exited"), command.Wait())) }()

	if err := Await(ctx, func() error { return ready(ctx) }); err != nil {
		_ = command.Process.Kill()
		output, _ := os.ReadFile(logPath)
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// Await repeats try until it succeeds. If ctx ends first it returns try's last error too.
func Await(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// run runs a command to its end, and puts its output into the error.
func run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command.Path, err, output)
	}
	return nil
}
