package cl

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

type attachment struct {
	typ    reflect.Type
	making sync.Mutex
	made   atomic.Pointer[io.Closer]
}

// value returns nil while there is none. It never waits, since making one may have led to this call.
func (a *attachment) value() io.Closer { return *orZero(a.made.Load()) }

// Attach returns the context's one value of type T, and calls create for it the first time. The value
// lives as long as the context, and is closed first by its Close; a context that is dropped takes it along
// unclosed. A library keeps its kernels and scratch memory there, under a type of its own.
//
// If the value has a method FreeScratch(), that is called by [Context.FreeScratch] and when the device
// runs out of memory. It may be called from within any call to this package, so it must not block.
func Attach[T io.Closer](c *Context, create func() T) (value T, err error) {
	const op = "attach value"
	if create == nil {
		return value, fail(op, errNil("function"))
	}
	if orZero(c).core == nil {
		return value, fail(op, errNil("context"))
	}
	a := c.attachmentOf(reflect.TypeFor[T]())
	a.making.Lock()
	defer a.making.Unlock()
	if c.Closed() {
		return value, fail(op, errClosed("context"))
	}
	if a.made.Load() == nil {
		a.made.Store(new(io.Closer(create())))
	}
	value, _ = a.value().(T)
	return value, nil
}

func (c *Context) attachmentOf(typ reflect.Type) *attachment {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.attached, func(a *attachment) bool { return a.typ == typ })
	if i < 0 {
		i, c.attached = len(c.attached), append(c.attached, &attachment{typ: typ})
	}
	return c.attached[i]
}

// FreeScratch gives back the device memory that is kept for reuse: the scratch memory of attached
// values, and buffers that were closed a moment ago. It may wait for running kernels.
func (c *Context) FreeScratch() {
	if c.Closed() {
		return
	}
	for _, a := range c.attachments() {
		if holder, ok := a.value().(interface{ FreeScratch() }); ok {
			holder.FreeScratch()
		}
	}
	c.core.spares.releaseAll()
}

func (c *Context) attachments() []*attachment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.attached)
}

func (c *Context) closeAttached() error {
	var errs []error
	for _, a := range slices.Backward(c.attachments()) {
		a.making.Lock()
		value := a.value()
		a.making.Unlock()
		if value != nil {
			errs = append(errs, value.Close())
		}
	}
	return errors.Join(errs...)
}
