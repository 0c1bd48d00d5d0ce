package gl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
)

// A Context is an OpenGL context, with the scratch objects that transfers have made in it. Its methods
// are for the thread where it is current, except IsCurrent and Close. They leave its state as it was.
type Context struct {
	Vendor, Renderer string

	lib    *library
	handle uintptr
	es     bool
	// token is a sync object. It tells the context from a later one that has the same handle.
	token uintptr

	procs map[string]*ffi.Proc
	cell  *int64 // where OpenGL writes an answer
	err   error  // the first failure of the running operation
	undo  []change

	uploads, downloads scratchBuffer
	textures           map[Enum]*Object // by internal format
}

// A change is a call that puts a piece of state back.
type change struct {
	function      string
	target, value uintptr
}

func newContext(l *library, handle uintptr) (*Context, error) {
	c := &Context{lib: l, handle: handle, procs: map[string]*ffi.Proc{}, cell: new(int64), textures: map[Enum]*Object{}}
	text := func(name uintptr) string { return ffi.GoString(c.Call("glGetString", name)) }
	c.Vendor, c.Renderer = text(vendor), text(renderer)
	var err error
	if c.es, err = checkVersion(text(version)); c.err != nil || err != nil {
		return nil, cmp.Or(c.err, err)
	}
	c.token = c.Call("glFenceSync", syncCommandsComplete, 0)
	return c, c.err
}

func checkVersion(text string) (es bool, err error) {
	var v [2]int
	number, es := strings.CutPrefix(text, "OpenGL ES ")
	_, _ = fmt.Sscanf(number, "%d.%d", &v[0], &v[1]) // what cannot be read is too old
	needed := []int{3, 2}
	if es {
		needed[1] = 1
	}
	if slices.Compare(v[:], needed) < 0 {
		err = fmt.Errorf("%w: the context is of version %q, and OpenGL 3.2 or OpenGL ES 3.1 is needed", errors.ErrUnsupported, text)
	}
	return es, err
}

// IsCurrent reports whether the context is current on the calling thread, and has not been closed there.
func (c *Context) IsCurrent() bool {
	return c.lib.current() == c.handle && c.is("glIsSync", c.token)
}

// Finish waits for the context's commands.
func (c *Context) Finish() { c.Call("glFinish") }

// Close deletes the scratch objects if the context is current. Otherwise they go when it is destroyed.
func (c *Context) Close() {
	if !c.IsCurrent() {
		return
	}
	c.remove("glDeleteBuffers", c.uploads.name)
	c.remove("glDeleteBuffers", c.downloads.name)
	for _, t := range c.textures {
		c.remove("glDeleteTextures", uintptr(t.Name))
	}
	c.Call("glDeleteSync", c.token)
	c.token = 0
}

// Call calls a function whose parameters are integers and pointers.
//
//go:uintptrescapes
func (c *Context) Call(name string, args ...uintptr) uintptr {
	p := c.procs[name]
	if p == nil {
		p = &ffi.Proc{Name: name, Resolve: c.lib.resolve}
		c.procs[name] = p
	}
	var a [ffi.MaxArgs]uintptr
	copy(a[:], args)
	if runtime.GOOS == "darwin" && runtime.GOARCH == "arm64" {
		packStack(name, &a)
	}
	r, err := p.Call16(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15])
	c.fail(err)
	return r
}

// packStack lays out the arguments past the eighth as Apple's arm64 convention does: two 32-bit values
// in a row share a word.
func packStack(name string, a *[ffi.MaxArgs]uintptr) {
	if name == "glTexSubImage3D" || name == "glBlitFramebuffer" {
		a[8], a[9] = a[8]|a[9]<<32, a[10]
	}
}

func (c *Context) is(predicate string, arg uintptr) bool { return uint8(c.Call(predicate, arg)) != 0 }

// answer returns the address for the result of a call, which c.cell then holds.
func (c *Context) answer() uintptr {
	*c.cell = 0
	return uintptr(unsafe.Pointer(c.cell))
}

// get calls a function whose last parameter receives one integer that is not negative.
func (c *Context) get(function string, args ...uintptr) uintptr {
	var a [4]uintptr
	n := copy(a[:], args)
	a[n] = c.answer()
	c.Call(function, a[:n+1]...)
	return uintptr(*c.cell)
}

func (c *Context) remove(function string, name uintptr) {
	*c.cell = int64(name)
	c.Call(function, 1, uintptr(unsafe.Pointer(c.cell)))
}

// set calls function(target, value) for the length of the operation. query reads that state.
func (c *Context) set(function string, target, query, value uintptr) {
	if old := c.get("glGetIntegerv", query); old != value {
		c.undo = append(c.undo, change{function, target, old})
		c.Call(function, target, value)
	}
}

// disable turns a capability off for the length of the operation.
func (c *Context) disable(capability uintptr) {
	if c.is("glIsEnabled", capability) {
		c.undo = append(c.undo, change{"glEnable", capability, 0})
		c.Call("glDisable", capability)
	}
}

// restore undoes the changes past the first n.
func (c *Context) restore(n int) {
	for _, u := range slices.Backward(c.undo[n:]) {
		c.Call(u.function, u.target, u.value)
	}
	c.undo = c.undo[:n]
}

func (c *Context) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// takeError clears OpenGL's error flags, and returns the first.
func (c *Context) takeError() (first errorCode) {
	for range 8 { // there is one flag for each code, but a lost context may answer for ever
		code := errorCode(c.Call("glGetError"))
		if code == 0 {
			break
		}
		first = cmp.Or(first, code)
	}
	return first
}

// ok reports whether the operation has gone well so far.
func (c *Context) ok() bool {
	if code := c.takeError(); code != 0 {
		c.fail(code)
	}
	return c.err == nil
}

// operation runs f, puts back the state that it set, and returns its first failure.
func (c *Context) operation(f func()) error {
	_ = c.takeError() // the caller's would be taken for f's
	c.err = nil
	defer c.restore(0)
	f()
	c.ok()
	return c.err
}
