package gl

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gocl/gocl/internal/box"
)

// A packing is the pixel-store state of one direction.
type packing struct {
	buffer, binding                            uintptr
	alignment, rowLength, skipRows, skipPixels uintptr
	imageHeight, skipImages, swapBytes         uintptr
}

var (
	pack   = packing{pixelPackBuffer, pixelPackBinding, 0x0D05, 0x0D02, 0x0D03, 0x0D04, 0x806C, 0x806B, 0x0D00}
	unpack = packing{pixelUnpackBuffer, pixelUnpackBinding, 0x0CF5, 0x0CF2, 0x0CF3, 0x0CF4, 0x806E, 0x806D, 0x0CF0}
)

// pixels says where an image's pixels lie: at an address, or at the start of a buffer.
type pixels struct {
	buffer, address uintptr
	pitch           box.Pitch
}

func (c *Context) setPacking(p *packing, o *Object, at pixels) {
	store := func(param uintptr, value int) { c.set("glPixelStorei", param, param, uintptr(value)) }
	c.set("glBindBuffer", p.buffer, p.binding, at.buffer)
	store(p.alignment, 1)
	store(p.rowLength, at.pitch[0]/o.PixelSize)
	store(p.skipRows, 0)
	store(p.skipPixels, 0)
	if !c.es || p == &unpack {
		rows := 0 // with any other, Mesa takes the layers of a 1-D array for planes, and overruns the memory
		if o.Size[2] > 1 {
			rows = at.pitch[1] / at.pitch[0]
		}
		store(p.imageHeight, rows)
		store(p.skipImages, 0)
	}
	if !c.es {
		store(p.swapBytes, 0)
	}
}

// Read copies a texture or a renderbuffer to host memory.
func (c *Context) Read(o *Object, dst []byte, pitch box.Pitch) error {
	return c.withHost(o, dst, pitch, c.readPixels)
}

// Write copies host memory to a texture or a renderbuffer.
func (c *Context) Write(o *Object, src []byte, pitch box.Pitch) error {
	return c.withHost(o, src, pitch, c.writePixels)
}

func (c *Context) withHost(o *Object, host []byte, pitch box.Pitch, transfer func(*Object, pixels)) error {
	if o.Size[1]*o.Size[2] == 1 { // Intel's runtime gives a lone row no pitch
		pitch = o.Bytes().Tight()
	}
	if pitch[0] <= 0 || pitch[0]%o.PixelSize != 0 || pitch[1]%pitch[0] != 0 || len(host) < pitch.Span(o.Bytes()) {
		return fmt.Errorf("%d bytes with the pitch %v do not hold %v pixels in whole rows", len(host), pitch, o.Size)
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&host[0])
	return c.operation(func() {
		if c.verify(o) {
			transfer(o, pixels{address: uintptr(unsafe.Pointer(&host[0])), pitch: pitch})
		}
	})
}

// readPixels and writePixels take an object that is bound.
func (c *Context) readPixels(o *Object, to pixels) {
	c.setPacking(&pack, o, to)
	if o.Target != Renderbuffer && !c.es {
		c.Call("glGetTexImage", uintptr(o.Target), uintptr(o.Level), uintptr(o.Layout), uintptr(o.Type), to.address)
		return
	}
	if !c.es {
		c.set("glClampColor", clampReadColor, clampReadColor, 0)
	}
	defer c.bindFramebuffer(readFramebuffer, readFramebufferBinding)()
	for z := range o.Size[2] {
		c.attach(readFramebuffer, o.Ref, z)
		c.Call("glReadPixels", 0, 0, uintptr(o.Size[0]), uintptr(o.Size[1]), uintptr(o.Layout), uintptr(o.Type), to.address+uintptr(z*to.pitch[1]))
	}
}

func (c *Context) writePixels(o *Object, from pixels) {
	if o.Target == Renderbuffer {
		c.writeRenderbuffer(o, from)
		return
	}
	c.setPacking(&unpack, o, from)
	target, level, layout, typ := uintptr(o.Target), uintptr(o.Level), uintptr(o.Layout), uintptr(o.Type)
	w, h, d := uintptr(o.Size[0]), uintptr(o.Size[1]), uintptr(o.Size[2])
	switch _, dimensions := o.Image(); dimensions {
	case 1:
		c.Call("glTexSubImage1D", target, level, 0, w, layout, typ, from.address)
	case 2:
		c.Call("glTexSubImage2D", target, level, 0, 0, w, h, layout, typ, from.address)
	default:
		c.Call("glTexSubImage3D", target, level, 0, 0, 0, w, h, d, layout, typ, from.address)
	}
}

// writeRenderbuffer goes through a texture, since nothing uploads to a renderbuffer.
func (c *Context) writeRenderbuffer(o *Object, from pixels) {
	texture := c.scratchTexture(o)
	if c.writePixels(&texture, from); !c.ok() {
		return
	}
	defer c.bindFramebuffer(readFramebuffer, readFramebufferBinding)()
	defer c.bindFramebuffer(drawFramebuffer, drawFramebufferBinding)()
	c.attach(readFramebuffer, texture.Ref, 0)
	c.attach(drawFramebuffer, o.Ref, 0)
	c.disable(scissorTest)
	c.disable(rasterizerDiscard)
	if !c.es {
		c.disable(framebufferSRGB)
	}
	w, h := uintptr(o.Size[0]), uintptr(o.Size[1])
	c.Call("glBlitFramebuffer", 0, 0, w, h, 0, 0, w, h, colorBufferBit, nearest)
}

// scratchTexture binds a texture of o's format, and returns a corner of it that has o's size.
func (c *Context) scratchTexture(o *Object) Object {
	t := c.textures[o.Internal]
	if t == nil {
		t = &Object{Ref: Ref{Target: Texture2D, Name: uint32(c.get("glGenTextures", 1))}, Format: o.Format}
		c.textures[o.Internal] = t
	}
	c.bindTexture(t.Ref)
	if size := (box.Size{max(t.Size[0], o.Size[0]), max(t.Size[1], o.Size[1]), 1}); size != t.Size {
		c.set("glBindBuffer", pixelUnpackBuffer, pixelUnpackBinding, 0)
		c.Call("glTexImage2D", uintptr(Texture2D), 0, uintptr(t.Internal), uintptr(size[0]), uintptr(size[1]), 0, uintptr(t.Layout), uintptr(t.Type), 0)
		if c.ok() {
			t.Size = size
		}
	}
	return Object{t.Ref, t.Format, o.Size}
}

// bindFramebuffer binds a new framebuffer. One that was kept would keep its attachments alive.
func (c *Context) bindFramebuffer(target, binding uintptr) (remove func()) {
	name := c.get("glGenFramebuffers", 1)
	c.set("glBindFramebuffer", target, binding, name)
	return func() { c.remove("glDeleteFramebuffers", name) }
}

func (c *Context) attach(framebuffer uintptr, r Ref, layer int) {
	switch _, dimensions := r.Image(); {
	case r.Target == Renderbuffer:
		c.Call("glFramebufferRenderbuffer", framebuffer, colorAttachment0, uintptr(Renderbuffer), uintptr(r.Name))
	case dimensions == 3:
		c.Call("glFramebufferTextureLayer", framebuffer, colorAttachment0, uintptr(r.Name), uintptr(r.Level), uintptr(layer))
	default:
		c.Call("glFramebufferTexture2D", framebuffer, colorAttachment0, uintptr(r.Target), uintptr(r.Name), uintptr(r.Level))
	}
}
