package clgl

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/gl"
)

// An object is what clgl knows of a wrapped buffer or image. It is the guard of that memory, so it
// points to no value of cl. Only the OpenGL thread touches its plain fields.
type object struct {
	gl.Object
	mode     Mode
	access   cl.MemOption
	twinOf   func(cl.AnyMemory) (twin, bool) // false for another type
	length   int
	acquired atomic.Bool
	lent     atomic.Bool // the driver has acquired it

	filled bool            // the twin has had OpenGL's contents
	busy   <-chan struct{} // the end of the work that a cancelled Acquire left behind
}

func (o *object) isLent() bool { return o.lent.Load() }

func (o *object) Check() error {
	if o.acquired.Load() {
		return nil
	}
	return fmt.Errorf("%v is %w", o.Ref, ErrNotAcquired)
}

// Buffer wraps an OpenGL buffer, whose size must be a whole number of elements.
//
// The access, [cl.ReadOnly] or [cl.WriteOnly], says what OpenCL does with the object, and saves a copy
// in the mode Copied. Without it OpenCL reads and writes. Closing the result leaves the OpenGL object
// alone. Do that before the object is deleted or given new storage.
func Buffer[T any](c *Context, name uint32, access ...cl.MemOption) (*cl.Buffer[T], error) {
	return wrap(c, gl.Ref{Target: gl.Buffer, Name: name}, access, kind[*cl.Buffer[T]]{cl.AdoptBuffer[T], newBuffer[T], bufferTwin[T]})
}

// A Target is the kind of a texture, with the value that OpenGL has for it.
type Target uint32

// The targets of textures. The faces of a cube map are 2-D images.
const (
	Texture1D        = Target(gl.Texture1D)
	Texture2D        = Target(gl.Texture2D)
	Texture3D        = Target(gl.Texture3D)
	Texture1DArray   = Target(gl.Texture1DArray)
	Texture2DArray   = Target(gl.Texture2DArray)
	TextureRectangle = Target(gl.TextureRectangle)

	CubePositiveX = Target(gl.FirstCubeFace)
	CubeNegativeX = CubePositiveX + 1
	CubePositiveY = CubePositiveX + 2
	CubeNegativeY = CubePositiveX + 3
	CubePositiveZ = CubePositiveX + 4
	CubeNegativeZ = CubePositiveX + 5
)

// Texture wraps one mip level of an OpenGL texture, as an image of its size and format. The format has
// one, two or four channels of 8, 16 or 32 bits. Row 0 is the one at the texture coordinate 0. The rest
// is as for [Buffer].
func Texture[T any](c *Context, target Target, name uint32, level int, access ...cl.MemOption) (*cl.Image[T], error) {
	if !gl.Enum(target).IsTexture() {
		return nil, fmt.Errorf("clgl: wrap texture %d: %w: the target %#x", name, cl.ErrUnsupported, uint32(target))
	}
	return wrap(c, gl.Ref{Target: gl.Enum(target), Name: name, Level: level}, access, imageKind[T]())
}

// Renderbuffer is like [Texture], for a colour renderbuffer that is not multisampled.
func Renderbuffer[T any](c *Context, name uint32, access ...cl.MemOption) (*cl.Image[T], error) {
	return wrap(c, gl.Ref{Target: gl.Renderbuffer, Name: name}, access, imageKind[T]())
}

// ModeOf returns Shared or Copied for a wrapped object, and Auto for any other. A context that shares
// by Auto still copies an object that its driver refuses.
func ModeOf(m cl.AnyMemory) Mode {
	if o, ok := cl.GuardOf(m).(*object); ok {
		return o.mode
	}
	return Auto
}

// A kind is what differs between buffers and images.
type kind[M cl.AnyMemory] struct {
	adopt  func(*cl.Context, raw.Mem) (M, error) // a shared one
	create func(*cl.Context, *object) (M, error) // a twin
	twin   func(M) twin
}

func imageKind[T any]() kind[*cl.Image[T]] {
	return kind[*cl.Image[T]]{cl.AdoptImage[T], newImage[T], imageTwin[T]}
}

func wrap[M cl.AnyMemory](c *Context, r gl.Ref, access []cl.MemOption, k kind[M]) (none M, err error) {
	defer func() { err = fail("wrap "+r.String(), err) }()
	defer runtime.UnlockOSThread()
	if err := c.enter(); err != nil {
		return none, err
	}
	o := &object{mode: c.got}
	for _, a := range access {
		o.access |= a
	}
	if o.access != 0 && o.access != cl.ReadOnly && o.access != cl.WriteOnly {
		return none, fmt.Errorf("the access %#x is neither cl.ReadOnly nor cl.WriteOnly", uint64(o.access))
	}
	if o.Object, err = c.gl.Describe(r); err != nil {
		return none, err
	}
	m, err := k.make(c, o)
	if err != nil {
		return none, err
	}
	o.twinOf = func(other cl.AnyMemory) (twin, bool) {
		same, ok := other.(M)
		return k.twin(same), ok
	}
	o.length = m.Len()
	if err := cl.SetGuard(m, o); err != nil {
		return none, err
	}
	return m, nil
}

// make returns the OpenCL side of an object, and settles its mode.
func (k kind[M]) make(c *Context, o *object) (none M, err error) {
	if o.mode == Shared && !o.isEmpty() {
		c.gl.Finish()
		handle, err := createShared(c.Context, o.Ref, o.access)
		if err == nil {
			defer raw.ReleaseMemObject(handle)
			return k.adopt(c.Context, handle)
		}
		if c.asked == Shared {
			return none, fmt.Errorf("%w: the driver refuses to share it: %w", cl.ErrUnsupported, err)
		}
		o.mode = Copied
	}
	return k.create(c.Context, o)
}

func (o *object) isEmpty() bool { return o.Size.Bytes() == 0 }
