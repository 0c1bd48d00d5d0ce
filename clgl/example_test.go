//go:build linux

package clgl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gltest"
)

// startOpenGL stands for a window library.
func startOpenGL() *gltest.Context {
	must(cl.Devices()) // Intel's CPU runtime cannot be loaded after Mesa
	return must(gltest.New(gltest.EGL))
}

func Example() {
	gl := startOpenGL()
	defer gl.Destroy()
	name := gl.Get("glGenBuffers", 1)
	gl.Call("glBindBuffer", arrayBuffer, uintptr(name))
	gl.Call("glBufferData", arrayBuffer, 5*4, 0, dynamicDraw)

	ctx := context.Background()
	c := must(clgl.Open(clgl.Auto))
	defer c.Close()
	program := must(c.Build(ctx, `kernel void squares(global float *v) { int i = get_global_id(0); v[i] = i * i; }`))
	squares := must(program.Kernel("squares"))
	vertices := must(clgl.Buffer[float32](c, name, cl.WriteOnly))

	q := c.Queue()
	err := c.Acquire(ctx, q, func() error {
		return q.Launch(squares, cl.Range(vertices.Len()), vertices)
	}, vertices)
	if err != nil {
		log.Fatal(err)
	}

	inOpenGL := make([]float32, 5)
	gltest.CallWith(gl, "glGetBufferSubData", inOpenGL, arrayBuffer, 0, 5*4)
	fmt.Println(inOpenGL)
	// Output: [0 1 4 9 16]
}

func ExampleTexture() {
	gl := startOpenGL()
	defer gl.Destroy()
	name := gl.Get("glGenTextures", 1)
	gl.Call("glBindTexture", uintptr(clgl.Texture2D), uintptr(name))
	gl.Call("glTexStorage2D", uintptr(clgl.Texture2D), 2, uintptr(rgba8.Internal), 4, 2)

	c := must(clgl.Open(clgl.Auto))
	defer c.Close()
	level1 := must(clgl.Texture[uint8](c, clgl.Texture2D, name, 1))
	fmt.Println(level1)

	err := c.Acquire(context.Background(), c.Queue(), func() error {
		_, err := level1.Fill(c.Queue(), [4]float64{1, 0, 0, 1})
		return err
	}, level1)
	if err != nil {
		log.Fatal(err)
	}

	inOpenGL := make([]uint8, level1.Len())
	gltest.CallWith(gl, "glGetTexImage", inOpenGL, uintptr(clgl.Texture2D), 1, rgba, unsignedByte)
	fmt.Printf("%d\n", inOpenGL)
	// Output:
	// image2d_t of [2 1] RGBA unorm8 pixels
	// [255 0 0 255 255 0 0 255]
}

func ExampleContext_Mode() {
	defer startOpenGL().Destroy()

	c := must(clgl.Open(clgl.Copied))
	defer c.Close()
	fmt.Printf("%v: %v\n", c.Mode(), c.WhyCopied())
	// Output: copied: copying was asked for
}
