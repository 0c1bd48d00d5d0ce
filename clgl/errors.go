package clgl

import (
	"errors"
	"fmt"

	"github.com/gocl/gocl/internal/gl"
)

var (
	// ErrNoContext reports that the calling thread has no OpenGL context, or another than the one
	// that a [Context] was made for.
	ErrNoContext = gl.ErrNoContext
	// ErrNotAcquired reports a command on an OpenGL object outside [Context.Acquire].
	ErrNotAcquired = errors.New("not acquired from OpenGL")
)

func fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("clgl: %s: %w", op, err)
}
