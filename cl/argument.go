package cl

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/half"
)

// LocalMemory is the argument for a pointer to local memory. See [Local].
type LocalMemory struct {
	elem *ctype.Go
	n    int
	err  error
}

// Local returns the argument that gives each work-group n elements of local memory.
func Local[T any](n int) LocalMemory {
	elem, err := elementType[T]()
	return LocalMemory{elem, n, err}
}

func (l LocalMemory) String() string {
	return fmt.Sprintf("local memory of %d %s", l.n, orZero(l.elem).Name)
}

// A value is an argument as the driver takes it.
type value struct {
	size  int
	word  uint64 // a number, a small struct or a handle
	id    uint64 // tells apart the objects that have had the same handle
	bytes []byte // a larger value
	local bool
}

// A form is how a Go value becomes an argument.
type form uint8

const (
	asWord form = iota // its very bits
	asBytes
	asSigned // by value
	asUnsigned
	asFloat
	asObject
	asLocal
)

// A binder turns Go values into arguments for one parameter. It remembers the last type that passed,
// so that a repeated launch only compares it.
type binder struct {
	param *ctype.Param
	typ   uintptr
	form  form
	size  int
	kind  objectKind
	elem  *ctype.Go
}

var objectTypes = map[string]objectKind{"Buffer": bufferObject, "Image": imageObject, "Pipe": pipeObject, "Sampler": samplerObject}

// classify prepares the binder for values of type t.
func (b *binder) classify(t reflect.Type) error {
	p := b.param
	unknown, byValue := p.Space == "", p.Space == "" || p.Space == ctype.Private && !p.Pipe && p.Access == ""
	*b = binder{param: p}
	ok := false
	switch {
	case t == nil:
	case t.Kind() == reflect.Pointer:
		b.form = asObject
		b.kind, ok = objectTypes[ctype.OwnName(t.Elem())]
		ok = ok && (unknown || b.kind == kindFor(p))
	case t == reflect.TypeFor[LocalMemory]():
		b.form, ok = asLocal, unknown || p.Space == ctype.Local
	case byValue:
		return b.classifyValue(t)
	}
	if !ok {
		return errMismatch
	}
	return nil
}

// kindFor returns the kind of object that a parameter takes, or an invalid one.
func kindFor(p *ctype.Param) objectKind {
	switch {
	case p.Pipe:
		return pipeObject
	case p.Access != "":
		return imageObject
	case p.Space == ctype.Global || p.Space == ctype.Constant:
		return bufferObject
	case p.Space == ctype.Private && (p.Type.Kind == ctype.Sampler || p.Type.Kind == ctype.Opaque):
		return samplerObject
	}
	return math.MaxUint8
}

func (b *binder) classifyValue(t reflect.Type) error {
	want := b.param.Type
	b.size = int(t.Size())
	g, err := ctype.Of(t)
	zero := reflect.Zero(t)
	switch {
	case slices.Contains([]string{"queue_t", "clk_event_t"}, b.param.Declared):
		return errMismatch // any number would be taken for a handle
	case err == nil && (want.Kind == ctype.Opaque || g.Fills(want)):
		if b.form = asBytes; g.Is(want) && b.size <= 8 && b.size&(b.size-1) == 0 {
			b.form = asWord
		}
	case want.Kind == ctype.Opaque:
		return fmt.Errorf("its type is unknown, so it needs a value of exactly its size: %w", err)
	case want.Lanes != 1 && err != nil && t.Kind() == reflect.Struct:
		return err
	case want.Lanes != 1:
		return errMismatch
	case zero.CanFloat() || t == reflect.TypeFor[Half]():
		b.form = asFloat
	case zero.CanInt():
		b.form = asSigned
	case zero.CanUint():
		b.form = asUnsigned
	default:
		return errMismatch
	}
	return nil
}

// bind sets v from an argument. Nothing here may let the argument escape to the heap.
func (b *binder) bind(arg *any, v *value, call *call) error {
	in := unbox(arg)
	if in.typ != b.typ || in.typ == 0 {
		if err := b.classify(reflect.TypeOf(*arg)); err != nil {
			return b.explain(reflect.TypeOf(*arg), err)
		}
		b.typ = in.typ
		*v = value{size: max(b.size, b.param.Type.Size), bytes: v.bytes[:0]}
	}
	want := &b.param.Type
	var ok bool
	switch b.form {
	case asWord:
		v.word = in.word(b.size)
	case asBytes:
		v.bytes = append(v.bytes[:0], in.bytes(b.size)...)
		for len(v.bytes) < v.size {
			v.bytes = append(v.bytes, 0)
		}
	case asSigned:
		n := int64(in.word(b.size)) << (64 - 8*b.size) >> (64 - 8*b.size)
		if v.word, ok = ctype.FromInt(n, want.Kind); !ok {
			return b.misfit(reflect.TypeOf(*arg), n)
		}
		v.size = want.Size
	case asUnsigned:
		n := in.word(b.size)
		if v.word, ok = ctype.FromUint(n, want.Kind); !ok {
			return b.misfit(reflect.TypeOf(*arg), n)
		}
		v.size = want.Size
	case asFloat:
		f := floatOf(in.word(b.size), b.size)
		if v.word, ok = ctype.FromFloat(f, want.Kind); !ok {
			return b.misfit(reflect.TypeOf(*arg), f)
		}
		v.size = want.Size
	case asLocal:
		return b.bindLocal(load[LocalMemory](in), v, call)
	case asObject:
		if in.isNil() {
			return errNil(b.kind.String())
		}
		o := load[*object](in)
		if err := o.acquire(b.kind, call.core); err != nil {
			return err
		}
		if err := b.bindObject(o, v, call); err != nil {
			return b.explain(reflect.TypeOf(*arg), err)
		}
	}
	return nil
}

func floatOf(word uint64, size int) float64 {
	switch size {
	case 8:
		return math.Float64frombits(word)
	case 4:
		return float64(math.Float32frombits(uint32(word)))
	}
	return half.To(uint16(word))
}

func (b *binder) bindLocal(l LocalMemory, v *value, call *call) error {
	switch {
	case l.err != nil:
		return l.err
	case l.elem == nil:
		return errors.New("local memory must be made with cl.Local")
	case !l.elem.Serves(b.param.Type):
		return fmt.Errorf("want %s, got %v", b.wanted(), l)
	}
	// Drivers refuse a size of 0.
	size, ok := box.Product(max(l.n, 1), l.elem.Size)
	if !ok || l.n < 0 || size > call.localLimit-call.local {
		return fmt.Errorf("want at most the %d bytes of local memory that are left of the device's %d, got %v: %w",
			max(0, call.localLimit-call.local), call.localLimit, l, raw.OUT_OF_RESOURCES)
	}
	v.size, v.local, call.local = size, true, call.local+size
	return nil
}

// bindObject takes over the use that o has been acquired for.
func (b *binder) bindObject(o *object, v *value, call *call) error {
	m, p := o.mem, b.param
	call.use(m)
	v.size, v.word, v.id = handleSize, uint64(m.handle), m.id
	if o.elem != b.elem && b.kind != imageObject {
		if b.kind == bufferObject && !o.elem.Serves(p.Type) || b.kind == pipeObject && p.Type.Kind != ctype.Opaque && !o.elem.Is(p.Type) {
			return mismatchOf(o.elem, p.Type)
		}
		b.elem = o.elem
	}
	if (b.kind == imageObject || b.kind == samplerObject) && call.core.quirks.ObjectsByName && p.Declared != "" {
		if _, spelled := ctype.Named(p.Declared); !spelled {
			return fmt.Errorf("%w: this driver cannot see through a typedef here: declare it as %v", ErrUnsupported, p.Type)
		}
	}
	switch {
	case b.kind == imageObject:
		return b.checkImage(o, call)
	case b.kind != bufferObject || o.root == nil && m.host == nil && p.Space != ctype.Constant:
		return nil
	}
	return b.bindView(o, v, call)
}

const handleSize = 8

// bindView handles the buffers that need more than their memory's handle.
func (b *binder) bindView(o *object, v *value, call *call) error {
	size, isConstant := o.part.Size[0], b.param.Space == ctype.Constant
	switch {
	case size == 0:
		v.word, v.id = 0, 0
		return nil
	case isConstant && size > call.device.info.MaxConstantBufferSize:
		return fmt.Errorf("its %d bytes are past the device's limit of %d for constant memory", size, call.device.info.MaxConstantBufferSize)
	case o.part.At[0] != 0 || isConstant && !o.isWhole():
		sub, err := o.subBuffer()
		if err != nil {
			return err
		}
		call.use(sub)
		v.word, v.id = uint64(sub.handle), sub.id
	}
	return o.mem.checkAligned(b.param.Type.Align, b.param.Declared)
}

func (b *binder) checkImage(o *object, call *call) error {
	p, options := b.param, o.mem.options
	switch {
	case p.Type.Kind != ctype.Opaque && p.Type.Kind != o.image.param:
		return fmt.Errorf("it is an %v", o.image.kind)
	case !o.isWhole():
		return errRegion
	case o.mem.handle == 0 && !call.geometry.empty:
		return errors.New("it is empty, and the range is not")
	case options&ReadOnly != 0 && strings.Contains(p.Access, "write"):
		return errors.New("it is ReadOnly")
	case options&WriteOnly != 0 && strings.Contains(p.Access, "read"):
		return errors.New("it is WriteOnly")
	}
	return nil
}
