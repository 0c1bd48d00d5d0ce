// Package window is the GLFW and OpenGL plumbing that the windowed examples share.
package window

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"
)

func init() { runtime.LockOSThread() } // GLFW needs the main thread, and OpenGL one that stays

var frames = flag.Int("frames", 0, "draw `n` frames, check that the last is not blank, and exit")

// A Window has an OpenGL 3.3 context, which is current on the main thread. Escape closes it.
type Window struct {
	*glfw.Window

	// OnKey, OnDrag and OnWheel may be nil. Places and distances are in pixels, from the top left.
	OnKey   func(key glfw.Key)
	OnDrag  func(dx, dy float64)
	OnWheel func(x, y, steps float64)

	stale        bool
	dragging     bool
	lastX, lastY float64
}

// Open opens a window.
func Open(title string, width, height int) (*Window, error) {
	native, err := create(title, width, height)
	if err == nil {
		native.MakeContextCurrent()
		err = gl.Init()
	}
	if err != nil {
		return nil, fmt.Errorf("open a window: %w", err)
	}
	glfw.SwapInterval(1)
	var array uint32 // the core profile draws nothing without one
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	w := &Window{Window: native, stale: true}
	w.listen()
	return w, nil
}

// create turns a panic into an error: without a display, Init only logs and the next call panics.
func create(title string, width, height int) (w *glfw.Window, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("is there a display? %v", p)
		}
	}()
	if err := glfw.Init(); err != nil {
		return nil, err
	}
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	return glfw.CreateWindow(width, height, title, nil, nil)
}

// Close closes the window, and destroys its context.
func (w *Window) Close() { glfw.Terminate() }

func (w *Window) listen() {
	w.SetRefreshCallback(func(*glfw.Window) { w.stale = true })
	w.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { w.stale = true })
	w.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		switch {
		case action != glfw.Press:
		case key == glfw.KeyEscape:
			w.SetShouldClose(true)
		case w.OnKey != nil:
			w.OnKey(key)
			w.stale = true
		}
	})
	w.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		if button == glfw.MouseButtonLeft {
			w.dragging = action == glfw.Press
		}
	})
	w.lastX, w.lastY = w.inPixels(w.GetCursorPos())
	w.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) {
		if x, y = w.inPixels(x, y); w.dragging && w.OnDrag != nil {
			w.OnDrag(x-w.lastX, y-w.lastY)
			w.stale = true
		}
		w.lastX, w.lastY = x, y
	})
	w.SetScrollCallback(func(_ *glfw.Window, _, steps float64) {
		if w.OnWheel != nil {
			w.OnWheel(w.lastX, w.lastY, steps)
			w.stale = true
		}
	})
}

// inPixels converts a place on a screen of high density.
func (w *Window) inPixels(x, y float64) (float64, float64) {
	points, _ := w.GetSize()
	pixels, _ := w.GetFramebufferSize()
	scale := float64(max(1, pixels)) / float64(max(1, points))
	return x * scale, y * scale
}

// Run calls draw for each frame until the window is closed. Unless the picture is animated, a frame
// is drawn only after an event.
func (w *Window) Run(animated bool, draw func(width, height int) error) error {
	for drawn := 0; !w.ShouldClose(); glfw.PollEvents() {
		width, height := w.GetFramebufferSize()
		if width == 0 || height == 0 || !w.stale && !animated && *frames <= 0 {
			glfw.WaitEvents()
			continue
		}
		w.stale = false
		gl.Viewport(0, 0, int32(width), int32(height))
		if err := draw(width, height); err != nil {
			return err
		}
		if code := gl.GetError(); code != gl.NO_ERROR {
			return fmt.Errorf("OpenGL error %#x", code)
		}
		if drawn++; drawn == *frames {
			return checkNotBlank(width, height)
		}
		w.SwapBuffers()
	}
	return nil
}

func checkNotBlank(width, height int) error {
	pixels := make([]uint32, width*height)
	gl.ReadPixels(0, 0, int32(width), int32(height), gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(pixels))
	slices.Sort(pixels)
	if colours := len(slices.Compact(pixels)); colours < 100 {
		return fmt.Errorf("the last frame has only %d colours", colours)
	}
	return nil
}

// UseShaders builds a program and makes it the current one. It returns a function that finds its uniforms.
func UseShaders(vertex, fragment string) (uniform func(name string) int32, err error) {
	program := gl.CreateProgram()
	for kind, source := range map[uint32]string{gl.VERTEX_SHADER: vertex, gl.FRAGMENT_SHADER: fragment} {
		shader := gl.CreateShader(kind)
		text, free := gl.Strs(source + "\x00")
		gl.ShaderSource(shader, 1, text, nil)
		free()
		gl.CompileShader(shader)
		if err := outcome(shader, gl.COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog); err != nil {
			return nil, err
		}
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	if err := outcome(program, gl.LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog); err != nil {
		return nil, err
	}
	gl.UseProgram(program)
	return func(name string) int32 { return gl.GetUniformLocation(program, gl.Str(name+"\x00")) }, nil
}

func outcome(object, status uint32, get func(uint32, uint32, *int32), getLog func(uint32, int32, *int32, *uint8)) error {
	var ok, length int32
	if get(object, status, &ok); ok == gl.TRUE {
		return nil
	}
	log := make([]byte, 4096)
	getLog(object, int32(len(log)), &length, &log[0])
	return errors.New("build shaders: " + strings.TrimSpace(string(log[:length])))
}
