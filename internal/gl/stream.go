package gl

import (
	"errors"
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
)

// A scratchBuffer is memory that both the host and OpenGL's copy engine reach. Going through one saves
// the driver a copy, and works on a buffer whose storage allows neither mapping nor updates.
type scratchBuffer struct {
	name uintptr
	size int
}

// Download calls f with the contents of an object that is not empty, with no gaps between rows.
func (c *Context) Download(o *Object, f func([]byte) error) error {
	return c.operation(func() {
		size := o.Bytes().Bytes()
		if !c.verify(o) || !c.reserve(&c.downloads, size, streamRead) {
			return
		}
		if o.Target == Buffer {
			c.Call("glCopyBufferSubData", copyReadBuffer, copyWriteBuffer, 0, 0, uintptr(size))
		} else {
			c.readPixels(o, pixels{buffer: c.downloads.name, pitch: o.Bytes().Tight()})
		}
		if c.ok() {
			c.withMapping(size, mapRead, f)
		}
	})
}

// Upload is the reverse of Download: f fills the slice. If it fails, the object is left as it was.
func (c *Context) Upload(o *Object, f func([]byte) error) error {
	return c.operation(func() {
		size := o.Bytes().Bytes()
		if !c.verify(o) || !c.reserve(&c.uploads, size, streamDraw) {
			return
		}
		switch c.withMapping(size, mapWrite|mapInvalidateBuffer, f); {
		case !c.ok():
		case o.Target == Buffer: // the targets' names bind them to no direction
			c.Call("glCopyBufferSubData", copyWriteBuffer, copyReadBuffer, 0, 0, uintptr(size))
		default:
			c.writePixels(o, pixels{buffer: c.uploads.name, pitch: o.Bytes().Tight()})
		}
	})
}

// WithProbe calls f with the name of a small buffer that lives as long as the call.
func (c *Context) WithProbe(f func(name uint32) error) error {
	var b scratchBuffer
	defer func() { c.remove("glDeleteBuffers", b.name) }()
	if err := c.operation(func() { c.reserve(&b, 256, streamDraw) }); err != nil {
		return err
	}
	c.Finish()
	return f(uint32(b.name))
}

// reserve binds b as the copy-write buffer, with room for size bytes.
func (c *Context) reserve(b *scratchBuffer, size int, usage uintptr) bool {
	if b.name == 0 {
		b.name = c.get("glGenBuffers", 1)
	}
	c.set("glBindBuffer", copyWriteBuffer, copyWriteBuffer, b.name)
	if b.size < size {
		b.size = 0
		if c.Call("glBufferData", copyWriteBuffer, uintptr(size), 0, usage); !c.ok() {
			return false
		}
		b.size = size
	}
	return true
}

func (c *Context) withMapping(size int, access uintptr, f func([]byte) error) {
	address := c.Call("glMapBufferRange", copyWriteBuffer, 0, uintptr(size), access)
	if address == 0 {
		c.ok()
		c.fail(errors.New("OpenGL could not map a buffer"))
		return
	}
	defer func() {
		if !c.is("glUnmapBuffer", copyWriteBuffer) {
			c.fail(errors.New("OpenGL lost the contents of a mapped buffer"))
		}
	}()
	c.fail(f(unsafe.Slice((*byte)(ffi.Pointer(address)), size)))
}
