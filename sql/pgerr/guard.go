package pgerr

import (
	"fmt"
	"runtime/debug"
)

// Guard turns a panic of f into an internal error, whose cause has the stack.
// Whatever works for one statement runs under it, so that a fault ends that
// statement and not the server.
func Guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = From(fmt.Errorf("panic: %v\n%s", r, debug.Stack()))
		}
	}()
	return f()
}
