package cl

import (
	"context"
	"errors"
	"fmt"

	"github.com/gocl/gocl/cl/raw"
)

var (
	// ErrNoDevice reports that there is no OpenCL library, platform or device, or none that was asked for.
	ErrNoDevice = errors.New("no OpenCL device")
	// ErrClosed reports the use of an object after its Close, or that of its context.
	ErrClosed = errors.New("closed")
	// ErrUnsupported reports a feature that the device or its driver lacks. It is [errors.ErrUnsupported].
	ErrUnsupported = errors.ErrUnsupported
	// ErrOutOfMemory reports that memory ran out, even after gocl freed all that it could.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrDeviceLost reports that a command failed on the device. All later work in its context fails too.
	ErrDeviceLost = errors.New("device lost")
)

// An opError names the operation that failed.
type opError struct {
	op  string
	err error
}

func (e *opError) Error() string { return "cl: " + e.op + ": " + e.err.Error() }
func (e *opError) Unwrap() error { return e.err }

func (e *opError) Is(target error) bool { return target == ErrOutOfMemory && isOutOfMemory(e.err) }

// fail wraps a non-nil error for the user. Only exported functions call it, so it prefixes once.
func fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return &opError{op, err}
}

func isOutOfMemory(err error) bool {
	return errors.Is(err, raw.MEM_OBJECT_ALLOCATION_FAILURE) || errors.Is(err, raw.OUT_OF_HOST_MEMORY) || errors.Is(err, ErrOutOfMemory)
}

func errNil(kind string) error    { return fmt.Errorf("the %s is nil", kind) }
func errClosed(kind string) error { return fmt.Errorf("the %s is %w", kind, ErrClosed) }
func errForeign(kind string) error {
	return fmt.Errorf("the %s belongs to another context", kind)
}

func unsupported(d *Device, feature string) error {
	return fmt.Errorf("%w: %s has no %s", ErrUnsupported, d.Name(), feature)
}

// live returns the reason why no work should start under ctx, if there is one.
func live(ctx context.Context) error {
	if ctx == nil {
		return errNil("context.Context")
	}
	return ctx.Err()
}
