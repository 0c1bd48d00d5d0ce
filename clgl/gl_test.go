//go:build linux

package clgl_test

import (
	"runtime"
	"unsafe"

	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gl"
	"github.com/gocl/gocl/internal/gltest"
)

// The tests' own use of OpenGL, which has no transfer in common with clgl's.

const (
	arrayBuffer, dynamicDraw       = 0x8892, 0x88E8
	renderbuffer                   = 0x8D41
	readFramebuffer                = 0x8CA8
	colorAttachment0               = 0x8CE0
	textureCubeMap                 = 0x8513
	minFilter, magFilter           = 0x2801, 0x2800
	nearest, nearestMipmapNearest  = 0x2600, 0x2700
	packAlignment, unpackAlignment = 0x0D05, 0x0CF5
	rgba, unsignedByte             = 0x1908, 0x1401
)

var rgba8 = gl.Formats[0x8058]

func (r *rig) noGLError() {
	r.Helper()
	if code := uint32(r.gl.Call("glGetError")); code != 0 {
		r.Fatalf("OpenGL error %#x", code)
	}
}

func (r *rig) newBuffer(data []int32) uint32 {
	name := r.gl.Get("glGenBuffers", 1)
	r.setBuffer(name, data)
	return name
}

// setBuffer gives a buffer new storage.
func (r *rig) setBuffer(name uint32, data []int32) {
	r.gl.Call("glBindBuffer", arrayBuffer, uintptr(name))
	r.gl.Call("glBufferData", arrayBuffer, uintptr(4*len(data)), uintptr(unsafe.Pointer(unsafe.SliceData(data))), dynamicDraw)
	runtime.KeepAlive(data)
}

func (r *rig) updateBuffer(name uint32, data []int32) {
	r.gl.Call("glBindBuffer", arrayBuffer, uintptr(name))
	gltest.CallWith(r.gl, "glBufferSubData", data, arrayBuffer, 0, uintptr(4*len(data)))
}

func (r *rig) bufferData(name uint32, n int) []int32 {
	data := make([]int32, n)
	r.gl.Call("glBindBuffer", arrayBuffer, uintptr(name))
	gltest.CallWith(r.gl, "glGetBufferSubData", data, arrayBuffer, 0, uintptr(4*n))
	return data
}

// A picture is a level of a texture, or a renderbuffer.
type picture struct {
	target clgl.Target
	name   uint32
	level  int
	format gl.Format
	size   []int // of the level
}

func (p picture) bytes() int {
	n := p.format.PixelSize
	for _, s := range p.size {
		n *= s
	}
	return n
}

func (p picture) bindAs() uintptr {
	if p.target >= clgl.CubePositiveX && p.target <= clgl.CubeNegativeZ {
		return textureCubeMap
	}
	return uintptr(p.target)
}

func words(sizes []int, shift int) (list []uintptr) {
	for _, s := range sizes {
		list = append(list, uintptr(s<<shift))
	}
	return list
}

func (p picture) suffix() string { return string(rune('0'+len(p.size))) + "D" }

// newTexture makes a complete texture whose last level has the given size.
func (r *rig) newTexture(target clgl.Target, format gl.Format, level int, size ...int) picture {
	p := picture{target, r.gl.Get("glGenTextures", 1), level, format, size}
	r.gl.Call("glBindTexture", p.bindAs(), uintptr(p.name))
	r.gl.Call("glTexStorage"+p.suffix(), append([]uintptr{p.bindAs(), uintptr(level + 1), uintptr(format.Internal)}, words(size, level)...)...)
	r.gl.Call("glTexParameteri", p.bindAs(), magFilter, nearest)
	r.gl.Call("glTexParameteri", p.bindAs(), minFilter, map[bool]uintptr{true: nearest, false: nearestMipmapNearest}[level == 0])
	r.noGLError()
	return p
}

func (r *rig) newRenderbuffer(format gl.Format, samples, width, height int) picture {
	p := picture{renderbuffer, r.gl.Get("glGenRenderbuffers", 1), 0, format, []int{width, height}}
	r.gl.Call("glBindRenderbuffer", renderbuffer, uintptr(p.name))
	r.gl.Call("glRenderbufferStorageMultisample", renderbuffer, uintptr(samples), uintptr(format.Internal), uintptr(width), uintptr(height))
	r.noGLError()
	return p
}

func (r *rig) setPixels(p picture, data []byte) {
	if p.target == renderbuffer {
		t := r.newTexture(clgl.Texture2D, p.format, 0, p.size...)
		r.setPixels(t, data)
		r.gl.Call("glCopyImageSubData", uintptr(t.name), uintptr(t.target), 0, 0, 0, 0, uintptr(p.name), renderbuffer, 0, 0, 0, 0, uintptr(p.size[0]), uintptr(p.size[1]), 1)
		return
	}
	r.gl.Call("glPixelStorei", unpackAlignment, 1)
	r.gl.Call("glBindTexture", p.bindAs(), uintptr(p.name))
	args := append([]uintptr{uintptr(p.target), uintptr(p.level)}, make([]uintptr, len(p.size))...)
	gltest.CallWith(r.gl, "glTexSubImage"+p.suffix(), data, append(append(args, words(p.size, 0)...), uintptr(p.format.Layout), uintptr(p.format.Type))...)
	r.noGLError()
}

func (r *rig) pixels(p picture) []byte {
	if p.target == renderbuffer {
		t := r.newTexture(clgl.Texture2D, p.format, 0, p.size...)
		r.gl.Call("glCopyImageSubData", uintptr(p.name), renderbuffer, 0, 0, 0, 0, uintptr(t.name), uintptr(t.target), 0, 0, 0, 0, uintptr(p.size[0]), uintptr(p.size[1]), 1)
		p = t
	}
	data := make([]byte, p.bytes())
	r.gl.Call("glPixelStorei", packAlignment, 1)
	r.gl.Call("glBindTexture", p.bindAs(), uintptr(p.name))
	if r.gl.System != gltest.GLES {
		gltest.CallWith(r.gl, "glGetTexImage", data, uintptr(p.target), uintptr(p.level), uintptr(p.format.Layout), uintptr(p.format.Type))
		return data
	}
	r.gl.Call("glBindFramebuffer", readFramebuffer, uintptr(r.gl.Get("glGenFramebuffers", 1)))
	for z, plane := 0, 4*p.size[0]*p.size[1]; z*plane < len(data); z++ {
		if len(p.size) == 3 {
			r.gl.Call("glFramebufferTextureLayer", readFramebuffer, colorAttachment0, uintptr(p.name), uintptr(p.level), uintptr(z))
		} else {
			r.gl.Call("glFramebufferTexture2D", readFramebuffer, colorAttachment0, uintptr(p.target), uintptr(p.name), uintptr(p.level))
		}
		gltest.CallWith(r.gl, "glReadPixels", data[z*plane:], 0, 0, uintptr(p.size[0]), uintptr(p.size[1]), rgba, unsignedByte)
	}
	return data
}

func (r *rig) deleteBuffer(name uint32) { gltest.CallWith(r.gl, "glDeleteBuffers", []uint32{name}, 1) }
