package cl

import (
	"errors"
	"fmt"
)

// A Guard says when commands may use memory that OpenCL takes turns with another API to own.
type Guard interface {
	// Check returns nil, or the error that refuses a command. It is called from any goroutine as
	// the command is submitted, and must not block.
	Check() error
}

// SetGuard makes every later launch, transfer, copy, fill and mapping of m's memory ask g first, through
// any view of it. It can be done once. The memory keeps g, which must not refer to m or its context:
// they would never be collected.
//
// The driver makes no second object over guarded memory: [ImageOver] refuses it, and a kernel takes a
// view of it only if that starts where the buffer does.
func SetGuard(m AnyMemory, g Guard) error {
	o := objectOf(m)
	switch {
	case o == nil:
		return fail("set guard", errNil("memory"))
	case o.isClosed():
		return fail("set guard", errClosed(o.kind.String()))
	case g == nil:
		return fail("set guard", errNil("guard"))
	case !o.mem.guard.CompareAndSwap(nil, &g):
		return fail("set guard", errors.New("the memory has one already"))
	}
	return nil
}

// GuardOf returns the guard of m's memory, or nil.
func GuardOf(m AnyMemory) Guard {
	if o := objectOf(m); o != nil {
		return *orZero(o.mem.guard.Load())
	}
	return nil
}

// checkAlias refuses a sub-buffer or an image over guarded memory. Over an OpenGL buffer, either crashes
// NVIDIA's driver.
func (m *memory) checkAlias(instead string) error {
	if m.guard.Load() == nil {
		return nil
	}
	return fmt.Errorf("%w: the buffer belongs to another API, so %s", ErrUnsupported, instead)
}
