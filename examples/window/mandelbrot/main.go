// Mandelbrot draws the set live on all devices, each of which paints a band into an OpenGL texture.
//
// Dragging pans, and the wheel zooms to the pointer. D toggles double precision, S shows which device drew
// what, and R goes back to the start. The title gives each device's time.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/mandelbrot"
	"github.com/gocl/gocl/examples/window/internal/window"
	"github.com/gocl/gocl/pool"
)

// The shaders cover the viewport with one triangle, which shows a texture with a tint over it.
const vertexShader = `#version 330 core
out vec2 at;
void main() {
	at = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
	gl_Position = vec4(2 * at - 1, 0, 1);
}`

const fragmentShader = `#version 330 core
uniform sampler2D band;
uniform vec4 tint;
in vec2 at;
out vec4 colour;
void main() { colour = vec4(mix(texelFetch(band, ivec2(at * textureSize(band, 0)), 0).rgb, tint.rgb, tint.a), 1); }`

var tints = []struct {
	name    string
	r, g, b float32
}{{"red", 1, 0, 0}, {"green", 0, 1, 0}, {"blue", 0, 0, 1}, {"yellow", 1, 1, 0}, {"magenta", 1, 0, 1}, {"cyan", 0, 1, 1}}

var start = mandelbrot.View{Width: 960, Height: 600, X: -0.6, Zoom: 1}

type explorer struct {
	*window.Window
	painters            []*painter
	tint                int32
	view                mandelbrot.View
	double, showDevices bool
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatalf("mandelbrot: %+v", err)
	}
}

func run(ctx context.Context) error {
	devices, err := pool.Devices(func(d *cl.Device) bool { return d.Info().ImageSupport }) // before OpenGL, which can hide a driver
	if err != nil {
		return err
	}
	w, err := window.Open("Mandelbrot", start.Width, start.Height)
	if err != nil {
		return err
	}
	defer w.Close()
	uniform, err := window.UseShaders(vertexShader, fragmentShader)
	if err != nil {
		return err
	}
	e := &explorer{Window: w, tint: uniform("tint"), view: start}
	for _, d := range devices {
		p, err := newPainter(ctx, d)
		if err != nil {
			return err
		}
		defer p.c.Close()
		e.painters = append(e.painters, p)
	}
	w.OnKey, w.OnDrag, w.OnWheel = e.press, e.pan, e.zoom
	return w.Run(false, func(width, height int) error { return e.draw(ctx, width, height) })
}

func (e *explorer) press(key glfw.Key) {
	switch key {
	case glfw.KeyD:
		e.double = !e.double && len(e.able(true)) > 0
	case glfw.KeyS:
		e.showDevices = !e.showDevices
	case glfw.KeyR:
		e.view.X, e.view.Y, e.view.Zoom = start.X, start.Y, start.Zoom
	}
}

func (e *explorer) pan(dx, dy float64) {
	e.view.X -= dx * e.view.Spacing()
	e.view.Y += dy * e.view.Spacing()
}

// zoom keeps the point under the pointer where it is.
func (e *explorer) zoom(x, y, steps float64) {
	dx, dy := x-float64(e.view.Width)/2, y-float64(e.view.Height)/2
	e.pan(-dx, -dy)
	e.view.Zoom = min(max(e.view.Zoom*math.Pow(1.25, steps), 0.25), 1e13) // past that, doubles run out
	e.pan(dx, dy)
}

// able returns the painters that have a precision.
func (e *explorer) able(double bool) []*painter {
	return slices.DeleteFunc(slices.Clone(e.painters), func(p *painter) bool { return p.kernels[double] == nil })
}

func (e *explorer) draw(ctx context.Context, width, height int) error {
	v := &e.view
	v.Width, v.Height, v.Iterations = width, height, 200+int(60*math.Log2(max(1, v.Zoom)))
	painters := divide(e.able(e.double), height)
	if err := paint(ctx, painters, *v, e.double); err != nil {
		return err
	}
	precision := map[bool]string{false: "single", true: "double"}[e.double]
	title := fmt.Sprintf("Mandelbrot | %.*f, zoom %.3g, %s", 3+int(math.Log10(v.Zoom)), complex(v.X, v.Y), v.Zoom, precision)
	for _, p := range painters {
		tint, strength := tints[slices.Index(e.painters, p)%len(tints)], float32(0)
		title += fmt.Sprintf(" | %s (%v) %.1f ms", p.q.Device().Name(), p.c.Mode(), p.took.Seconds()*1000)
		if e.showDevices {
			title, strength = title+" in "+tint.name, 0.25
		}
		gl.Viewport(0, int32(p.bottom), int32(width), int32(p.rows))
		gl.BindTexture(gl.TEXTURE_2D, p.texture)
		gl.Uniform4f(e.tint, tint.r, tint.g, tint.b, strength)
		gl.DrawArrays(gl.TRIANGLES, 0, 3)
	}
	e.SetTitle(title)
	return nil
}
