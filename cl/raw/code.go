package raw

import (
	"fmt"

	"github.com/gocl/gocl/internal/ffi"
)

// ErrNoLibrary reports that the OpenCL library could not be loaded.
var ErrNoLibrary = ffi.ErrNoLibrary

// A Code is an OpenCL result code. Commands return nil in place of [SUCCESS].
type Code int32

// Error returns the code's name in C and its number.
func (c Code) Error() string {
	name, ok := codeNames[c]
	if !ok {
		name = "unknown OpenCL error"
	}
	return fmt.Sprintf("%s (%d)", name, int32(c))
}

func status(r uintptr, err error) error {
	if err == nil && Code(r) != SUCCESS {
		return Code(r)
	}
	return err
}
