package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl"
)

// ErrBusy reports that the backlog was full, and [NoWait] was given.
var ErrBusy = errors.New("the backlog is full")

var (
	errClosed = fmt.Errorf("the pool is %w", cl.ErrClosed)
	errExited = errors.New("it called runtime.Goexit")
)

// A PanicError is a panic in a function that the pool called.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	return "panic: " + strings.ReplaceAll(fmt.Sprint(e.Value), "\n", " ")
}

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Errors has an element for each input of [Map] or [First], which is nil if that task succeeded.
type Errors []error

// Error returns one failure, and the number of them. It prefers a cause to the cancellations that followed.
func (e Errors) Error() string {
	failed := e.Unwrap()
	if len(failed) == 0 {
		return "pool: no task failed"
	}
	cause := max(0, slices.IndexFunc(failed, func(err error) bool { return !errors.Is(err, context.Canceled) }))
	return fmt.Sprintf("%v (%d of %d tasks failed)", failed[cause], len(failed), len(e))
}

// Unwrap returns the elements that are not nil.
func (e Errors) Unwrap() []error {
	return slices.DeleteFunc(slices.Clone(e), func(err error) bool { return err == nil })
}

func fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("pool: %s: %w", op, err)
}

func errNil(kind string) error { return fmt.Errorf("the %s is nil", kind) }

// live returns the reason why no work should start under ctx, if there is one.
func live(ctx context.Context) error {
	if ctx == nil {
		return errNil("context.Context")
	}
	return ctx.Err()
}

// await waits for done, which wins if ctx has ended too.
func await(ctx context.Context, done <-chan struct{}) error {
	if ctx == nil {
		return live(ctx)
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}

// guard calls the user's code, and then report with its outcome, however it ends. After a runtime.Goexit
// guard does not return.
func guard(f func() error, report func(error)) {
	err := errExited
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
		report(err)
	}()
	err = f()
}

// guarded is guard on a goroutine of its own, so it always returns.
func guarded(f func() error) error {
	outcome := make(chan error)
	go guard(f, func(err error) { outcome <- err })
	return <-outcome
}
