package cl

import (
	"fmt"

	"github.com/gocl/gocl/cl/raw"
)

// AnyMemory is a *[Buffer] or an *[Image] of any element type.
type AnyMemory interface {
	Len() int
	Context() *Context
	Raw() (raw.Mem, error)
	Close() error
	Closed() bool
	object() *object
}

// A Guard says when commands may use memory that OpenCL takes turns with another API to own.
type Guard interface {
	// Check returns nil, or the error that refuses a command. It is called from any goroutine as
	// the command is submitted, and must not block.
	Check() error
}

// SetGuard makes every later launch, transfer, copy, fill and mapping of m's memory ask g first, through
// any view of it. A nil g ends that. The memory keeps g, which must not refer to m or its context:
// they would never be collected.
//
// A view of guarded memory has no handle, so a kernel takes it only if it starts where the buffer does.
func SetGuard(m AnyMemory, g Guard) error {
	o := objectOf(m)
	switch {
	case o == nil:
		return fail("set guard", errNil("memory"))
	case o.isClosed():
		return fail("set guard", errClosed(o.kind.String()))
	case g == nil:
		o.storage().guard.Store(nil)
	default:
		o.storage().guard.Store(&g)
	}
	return nil
}

// GuardOf returns the guard of m's memory, or nil.
func GuardOf(m AnyMemory) Guard {
	if o := objectOf(m); o != nil {
		return *orZero(o.storage().guard.Load())
	}
	return nil
}

// NVIDIA's driver crashes when it is asked for a sub-buffer of an OpenGL buffer.
var errGuardedView = fmt.Errorf("%w: the buffer belongs to another API, so pass the view's Base and Offset", ErrUnsupported)

func objectOf(m AnyMemory) *object {
	if m == nil {
		return nil
	}
	return m.object()
}

// storage returns the memory that holds the object's bytes.
func (o *object) storage() *memory {
	if o.over != nil {
		return o.over.mem
	}
	return o.mem
}
