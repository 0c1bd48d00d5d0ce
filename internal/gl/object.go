package gl

import (
	"errors"
	"fmt"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// A Ref names a buffer, a renderbuffer or one level of a texture.
type Ref struct {
	Target Enum
	Name   uint32
	Level  int
}

func (r Ref) String() string {
	switch {
	case r.Target == Buffer:
		return fmt.Sprint("buffer ", r.Name)
	case r.Target == Renderbuffer:
		return fmt.Sprint("renderbuffer ", r.Name)
	case r.Level != 0:
		return fmt.Sprintf("level %d of texture %d", r.Level, r.Name)
	}
	return fmt.Sprint("texture ", r.Name)
}

// An Object is what a Ref stood for when it was described. A buffer is a row of one-byte pixels.
type Object struct {
	Ref
	Format
	Size box.Size // in pixels
}

// Bytes returns the size with its width in bytes.
func (o *Object) Bytes() box.Size { return box.Size{o.Size[0] * o.PixelSize, o.Size[1], o.Size[2]} }

type textureTarget struct {
	bindAs, binding uintptr
	dimensions      int
	kind            raw.MemObjectType
}

var textureTargets = func() map[Enum]textureTarget {
	targets := map[Enum]textureTarget{
		Texture1D:        {uintptr(Texture1D), 0x8068, 1, raw.MEM_OBJECT_IMAGE1D},
		Texture2D:        {uintptr(Texture2D), 0x8069, 2, raw.MEM_OBJECT_IMAGE2D},
		Texture3D:        {uintptr(Texture3D), 0x806A, 3, raw.MEM_OBJECT_IMAGE3D},
		TextureRectangle: {uintptr(TextureRectangle), 0x84F6, 2, raw.MEM_OBJECT_IMAGE2D},
		Texture1DArray:   {uintptr(Texture1DArray), 0x8C1C, 2, raw.MEM_OBJECT_IMAGE1D_ARRAY},
		Texture2DArray:   {uintptr(Texture2DArray), 0x8C1D, 3, raw.MEM_OBJECT_IMAGE2D_ARRAY},
	}
	for face := range Enum(6) {
		targets[FirstCubeFace+face] = textureTarget{textureCubeMap, textureCubeMapBinding, 2, raw.MEM_OBJECT_IMAGE2D}
	}
	return targets
}()

// IsTexture reports whether e is a target of textures that can be described.
func (e Enum) IsTexture() bool { return textureTargets[e].dimensions > 0 }

// Image returns the kind of OpenCL image that matches a texture or a renderbuffer, and its dimensions.
func (r Ref) Image() (kind raw.MemObjectType, dimensions int) {
	if t, ok := textureTargets[r.Target]; ok {
		return t.kind, t.dimensions
	}
	return raw.MEM_OBJECT_IMAGE2D, 2
}

// Describe reads an object's size and format.
func (c *Context) Describe(r Ref) (o Object, err error) {
	err = c.operation(func() { o = c.describe(r) })
	return o, err
}

// Verify makes sure that the object is still as it was described.
func (c *Context) Verify(o *Object) error {
	return c.operation(func() { c.verify(o) })
}

// verify also binds the object.
func (c *Context) verify(o *Object) bool {
	if now := c.describe(o.Ref); c.ok() && now != *o {
		c.fail(fmt.Errorf("OpenGL has changed its size or format, so it must be wrapped again: %w", raw.INVALID_GL_OBJECT))
	}
	return c.err == nil
}

// describe leaves the object bound.
func (c *Context) describe(r Ref) Object {
	o, name := Object{Ref: r}, uintptr(r.Name)
	switch {
	case r.Target == Buffer && c.is("glIsBuffer", name):
		c.set("glBindBuffer", copyReadBuffer, copyReadBuffer, name)
		o.PixelSize, o.Size = 1, box.Size{int(c.get("glGetBufferParameteri64v", copyReadBuffer, bufferSize)), 1, 1}
	case r.Target == Renderbuffer && c.is("glIsRenderbuffer", name):
		c.describeRenderbuffer(&o)
	case r.Target.IsTexture() && c.is("glIsTexture", name):
		c.describeTexture(&o)
	default: // binding it would create it
		c.fail(fmt.Errorf("the OpenGL context has none of that name: %w", raw.INVALID_GL_OBJECT))
	}
	return o
}

func (c *Context) describeRenderbuffer(o *Object) {
	c.set("glBindRenderbuffer", uintptr(Renderbuffer), renderbufferBinding, uintptr(o.Name))
	get := func(param uintptr) int {
		return int(c.get("glGetRenderbufferParameteriv", uintptr(Renderbuffer), param))
	}
	if get(renderbufferSamples) > 0 {
		c.fail(fmt.Errorf("%w: it is multisampled", errors.ErrUnsupported))
	}
	o.Size = box.Size{get(renderbufferWidth), get(renderbufferHeight), 1}
	c.setFormat(o, Enum(get(renderbufferInternalFormat)), get(renderbufferRedSize))
}

func (c *Context) describeTexture(o *Object) {
	const maxLevel = 31 // of a size that fits a GLsizei
	if c.bindTexture(o.Ref); c.takeError() != 0 {
		c.fail(fmt.Errorf("it is not a texture of the target %#x: %w", uint32(o.Target), raw.INVALID_GL_OBJECT))
		return
	}
	get := func(param uintptr) int {
		return int(c.get("glGetTexLevelParameteriv", uintptr(o.Target), uintptr(o.Level), param))
	}
	if o.Level >= 0 && o.Level <= maxLevel {
		o.Size = box.Size{get(textureWidth), get(textureHeight), get(textureDepth)}
	}
	if (c.takeError() != 0 || o.Size[0] == 0) && o.Level != 0 {
		c.fail(fmt.Errorf("the texture has no such level: %w", raw.INVALID_MIP_LEVEL))
		return
	}
	c.setFormat(o, Enum(get(textureInternalFormat)), get(textureRedSize))
}

func (c *Context) bindTexture(r Ref) {
	t := textureTargets[r.Target]
	c.set("glBindTexture", t.bindAs, t.binding, uintptr(r.Name))
}

func (c *Context) setFormat(o *Object, internal Enum, redBits int) {
	if sized, ok := unsized[internal]; ok && redBits == 8 {
		internal = sized
	}
	var known bool
	switch o.Format, known = Formats[internal]; {
	case o.Size.Bytes() == 0:
		c.fail(fmt.Errorf("it has no storage yet: %w", raw.INVALID_GL_OBJECT))
	case !known:
		c.fail(fmt.Errorf("%w: its internal format %#x is not R, RG or RGBA of 8, 16 or 32 bits: %w",
			errors.ErrUnsupported, uint32(internal), raw.INVALID_IMAGE_FORMAT_DESCRIPTOR))
	}
}
