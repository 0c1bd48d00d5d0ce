package cl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/ctype"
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

// AnyBuffer is a *[Buffer] of any element type.
type AnyBuffer interface {
	AnyMemory
	Offset() int
	Overlaps(AnyBuffer) bool
}

func objectOf(m AnyMemory) *object {
	if m == nil {
		return nil
	}
	return m.object()
}

type objectKind uint8

const (
	bufferObject objectKind = iota
	imageObject
	pipeObject
	samplerObject
)

func (k objectKind) String() string { return [...]string{"buffer", "image", "pipe", "sampler"}[k] }

// An object is the untyped inside of a Buffer, Image, Pipe or Sampler, each of which is a pointer to
// one, after an empty field that keeps Go from converting one of those types to another. It is on the
// user's side: when it is collected, its memory is closed.
type object struct {
	kind objectKind
	c    *Context
	mem  *memory
	root *object // nil unless this is a view
	elem *ctype.Go
	// part is the bytes that the object covers. A buffer has one row.
	part  box.Part
	image *imageLayout
	over  *object // the buffer that an image is made over, which it keeps from being collected

	closed  atomic.Bool // of a view
	cleanup runtime.Cleanup
	subMu   sync.Mutex
	sub     atomic.Pointer[memory] // a view's sub-buffer, once it has needed one
}

func elementType[T any]() (*ctype.Go, error) {
	elem, err := ctype.Of(reflect.TypeFor[T]())
	if err != nil {
		return nil, fmt.Errorf("element type: %w", err)
	}
	return elem, nil
}

// newObject gives memory to the user, as a child of parent.
func (c *Context) newObject(kind objectKind, m *memory, elem *ctype.Go, parent *resource) (*object, error) {
	o := &object{kind: kind, c: c, mem: m, elem: elem, part: box.Part{Size: box.Size{m.size, 1, 1}}}
	if parent == &c.core.resource { // one that closes with its buffer is no leak, whenever it is collected
		m.owned = kind.String()
	}
	if m.size >= touchSize { // smaller ones are not worth a search when memory is short
		alive := weak.Make(o)
		m.dropped = func() bool { return alive.Value() == nil }
	}
	if !parent.adopt(&m.resource) {
		return nil, errClosed("context")
	}
	o.cleanup = runtime.AddCleanup(o, func(m *memory) { m.core.abandon(&m.resource) }, m)
	return o, nil
}

// view returns an object for another part of the same memory.
func (o *object) view(elem *ctype.Go, part box.Part) *object {
	return &object{kind: o.kind, c: o.c, mem: o.mem, root: cmp.Or(o.root, o), elem: elem, part: part, image: o.image}
}

// storage returns the memory that holds the object's bytes: for an image over a buffer, the buffer's.
func (o *object) storage() *memory {
	if over := cmp.Or(o.root, o).over; over != nil {
		return over.mem
	}
	return o.mem
}

func (o *object) isClosed() bool { return o == nil || o.closed.Load() || o.mem.isClosed() }

func (o *object) checkOpen(kind objectKind) error {
	switch {
	case o == nil:
		return errNil(kind.String())
	case o.isClosed():
		return errClosed(kind.String())
	}
	return nil
}

func (o *object) context() *Context { return orZero(o).c }

func (o *object) len() int {
	if o == nil {
		return 0
	}
	return o.part.Size.Bytes() / o.elem.Size
}

func (o *object) close() error {
	switch {
	case o == nil:
	case o.root == nil:
		o.mem.close()
		o.cleanup.Stop()
		keepAlive(o)
	default:
		o.subMu.Lock()
		defer o.subMu.Unlock()
		o.closed.Store(true)
		if sub := o.sub.Load(); sub != nil {
			sub.close()
		}
	}
	return nil
}

// acquire starts a use of the object's memory. If core is not nil, the use is a command of that
// context: the object must belong to it, and its guard must agree.
func (o *object) acquire(kind objectKind, core *core) error {
	switch {
	case o == nil:
		return errNil(kind.String())
	case core != nil && o.mem.core != core:
		return errForeign(kind.String())
	case o.closed.Load() || !o.mem.acquire():
		return errClosed(kind.String())
	}
	if g := o.mem.guard.Load(); g != nil && core != nil {
		if err := (*g).Check(); err != nil {
			o.mem.release()
			return err
		}
	}
	keepAlive(o)
	return nil
}

func (o *object) isWhole() bool { return o.part.Size.Bytes() == o.mem.size }

func (o *object) raw(kind objectKind) (raw.Mem, error) {
	handle, err := o.handle(kind)
	return handle, fail("get "+kind.String()+"'s handle", err)
}

// handle returns one for exactly the object, for use outside gocl's commands.
func (o *object) handle(kind objectKind) (raw.Mem, error) {
	if err := o.acquire(kind, nil); err != nil {
		return 0, err
	}
	defer o.mem.release()
	if err := o.mem.expose(); err != nil {
		return 0, err
	}
	switch {
	case o.isWhole():
		return o.mem.handle, nil
	case o.len() == 0:
		return 0, nil
	case kind == imageObject:
		return 0, errRegion
	}
	sub, err := o.subBuffer()
	if err != nil {
		return 0, err
	}
	defer sub.release()
	return sub.handle, nil
}

var errRegion = errors.New("a region of an image has no handle of its own")

func (o *object) onRelease(kind objectKind, f func()) error {
	op := "listen for release of " + kind.String()
	if f == nil {
		return fail(op, errNil("function"))
	}
	if err := o.acquire(kind, nil); err != nil {
		return fail(op, err)
	}
	defer o.mem.release()
	if o.mem.handle == 0 { // the driver knows nothing of it, so a child stands in
		o.mem.adopt(&resource{free: func() { go f() }})
		return nil
	}
	o.mem.unique.Store(true)
	return fail(op, onDestroy(o.mem.handle, f))
}
