package cl

import (
	"cmp"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/query"
)

// adoptHandle checks that a handle belongs to the context, and then wraps it.
func adoptHandle[T any, H ~uintptr, P ~uint32](c *Context, kind string, handle H,
	get func(H, P, uintptr, pointer, *uintptr) error, contextParam P, wrap func() (*T, error),
) (*T, error) {
	op := "adopt " + kind
	if err := c.enter(); err != nil {
		return nil, fail(op, err)
	}
	defer c.leave()
	if handle == 0 {
		return nil, fail(op, errNil("handle"))
	}
	owner, err := query.Value[raw.Context](query.Of(get, handle, contextParam))
	if err != nil {
		return nil, fail(op, err)
	}
	if owner != c.core.handle {
		return nil, fail(op, errForeign(kind))
	}
	value, err := wrap()
	return value, fail(op, err)
}

// adoptMemory wraps a memory object from another library, which must be of a type that accept passes.
func adoptMemory[T any](c *Context, kind objectKind, handle raw.Mem, accept func(*object, raw.MemObjectType) error) (*object, error) {
	return adoptHandle(c, kind.String(), handle, raw.GetMemObjectInfo, raw.MEM_CONTEXT, func() (*object, error) {
		elem, err := elementType[T]()
		if err != nil {
			return nil, err
		}
		info := func(param raw.MemInfo) query.Func { return query.Of(raw.GetMemObjectInfo, handle, param) }
		typ, typeErr := query.Value[raw.MemObjectType](info(raw.MEM_TYPE))
		size, sizeErr := query.Value[int](info(raw.MEM_SIZE))
		flags, flagsErr := query.Value[MemOption](info(raw.MEM_FLAGS))
		if err := cmp.Or(typeErr, sizeErr, flagsErr); err != nil {
			return nil, err
		}
		m := c.core.newMemory(handle, size, 0, flags&driverFlags)
		if flags&raw.MEM_USE_HOST_PTR != 0 {
			host, err := query.Value[pointer](info(raw.MEM_HOST_PTR))
			if err != nil {
				return nil, err
			}
			m.host = driverBytes(host, 0) // only its alignment matters
		}
		if err := raw.RetainMemObject(handle); err != nil {
			return nil, err
		}
		o, err := c.newObject(kind, m, elem, &c.core.resource)
		if err != nil {
			return nil, err
		}
		if err := accept(o, typ); err != nil {
			_ = o.close()
			return nil, err
		}
		return o, nil
	})
}

// resize sets the size of an object that is being made.
func (o *object) resize(size box.Size) { o.part.Size, o.mem.size = size, size.Bytes() }
