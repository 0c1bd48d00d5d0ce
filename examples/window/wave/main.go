// Wave shows a grid of 256×256 points that a kernel moves, in a vertex buffer that it shares with OpenGL.
// Dragging turns it, and the wheel moves closer.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/examples/window/internal/window"
)

const side = 256

//go:embed wave.cl
var source string

const vertexShader = `#version 330 core
layout(location = 0) in vec4 vertex;
uniform vec3 camera; // turn, tilt and distance
uniform float aspect;
out vec3 shade;
mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }
void main() {
	vec3 p = vertex.xyz;
	p.xz = rotation(-camera.x) * p.xz;
	p.yz = rotation(camera.y) * p.yz;
	float depth = camera.z - p.z;
	gl_Position = vec4(2.4 * p.x / aspect, 2.4 * p.y, depth - 0.2, depth);
	shade = mix(vec3(0.05, 0.25, 0.8), vec3(0.9, 1, 0.85), smoothstep(-0.1, 0.14, vertex.y));
}`

const fragmentShader = `#version 330 core
in vec3 shade;
out vec4 colour;
void main() { colour = vec4(shade, 1); }`

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatalf("wave: %+v", err)
	}
}

func run(ctx context.Context) error {
	if _, err := cl.Devices(); err != nil { // before OpenGL, which can hide a driver
		return err
	}
	w, err := window.Open("Wave", 960, 600)
	if err != nil {
		return err
	}
	defer w.Close()
	uniform, err := window.UseShaders(vertexShader, fragmentShader)
	if err != nil {
		return err
	}
	var name uint32
	gl.GenBuffers(1, &name)
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.BufferData(gl.ARRAY_BUFFER, side*side*16, nil, gl.DYNAMIC_DRAW)
	gl.VertexAttribPointerWithOffset(0, 4, gl.FLOAT, false, 0, 0)
	gl.EnableVertexAttribArray(0)
	gl.Enable(gl.DEPTH_TEST)
	gl.PointSize(2)

	c, err := clgl.Open(clgl.Auto)
	if err != nil {
		return err
	}
	defer c.Close()
	vertices, err := clgl.Buffer[cl.Vec4[float32]](c, name, cl.WriteOnly)
	if err != nil {
		return err
	}
	program, err := c.Build(ctx, source)
	if err != nil {
		return err
	}
	wave, err := program.Kernel("wave")
	if err != nil {
		return err
	}

	q, turn, tilt, distance := c.Queue(), 30.0, 35.0, 3.4
	retitle := func() {
		w.SetTitle(fmt.Sprintf("Wave | turn %.0f, tilt %.0f | %s (%v)", turn, tilt, q.Device().Name(), c.Mode()))
	}
	retitle()
	w.OnWheel = func(_, _, steps float64) { distance = min(max(distance*math.Pow(0.9, steps), 1.6), 12) }
	w.OnDrag = func(dx, dy float64) {
		turn, tilt = math.Mod(turn+dx/2, 360), min(max(tilt+dy/2, -90), 90)
		retitle()
	}
	return w.Run(true, func(width, height int) error {
		err := c.Acquire(ctx, q, func() error { return q.Launch(wave, cl.Range(side, side), vertices, glfw.GetTime()) }, vertices)
		if err != nil {
			return err
		}
		gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
		gl.Uniform3f(uniform("camera"), float32(turn*math.Pi/180), float32(tilt*math.Pi/180), float32(distance))
		gl.Uniform1f(uniform("aspect"), float32(width)/float32(height))
		gl.DrawArrays(gl.POINTS, 0, side*side)
		return nil
	})
}
