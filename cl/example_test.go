package cl_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"testing/fstest"

	"github.com/gocl/gocl/cl"
)

// In these examples, must returns a call's result and panics on its error.

const scaleSource = `kernel void scale(global float *a, float by, int n) {
	int i = get_global_id(0);
	if (i < n) a[i] *= by;
}`

func ExampleOpen() {
	c, err := cl.Open(cl.MinVersion(1, 2))
	if err != nil {
		fmt.Println(err) // says what was found, and how to install a driver
		return
	}
	defer c.Close()
	fmt.Println(len(c.Devices()))
	// Output: 1
}

func ExampleDevices() {
	_, err := cl.Devices(cl.WithExtensions("cl_abacus_beads"))
	fmt.Println(errors.Is(err, cl.ErrNoDevice))
	// Output: true
}

func ExampleContext_Build() {
	c := must(cl.Open())
	defer c.Close()
	p := must(c.Build(context.Background(), "kernel void fill(global T *a, T v) { a[0] = v; }", cl.Define("T", "short")))
	fmt.Println(must(p.Kernel("fill")))
	// Output: kernel fill(global short* a, short v)
}

func ExampleContext_BuildFS() {
	c := must(cl.Open())
	defer c.Close()
	files := fstest.MapFS{ // or an embed.FS
		"main.cl": {Data: []byte(`#include "lib.h"`)},
		"lib.h":   {Data: []byte("\nint one(void) { return qqqq; }")},
	}
	_, err := c.BuildFS(context.Background(), files, "main.cl")
	fmt.Println(err)
	// Output: cl: build: lib.h:2:24: use of undeclared identifier 'qqqq'
}

func ExampleContext_Link() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	library := must(c.Compile(ctx, "int twice(int x) { return 2 * x; }"))
	user := must(c.Compile(ctx, "int twice(int); kernel void run(global int *a) { a[0] = twice(a[0]); }"))
	fmt.Println(must(c.Link(ctx, []*cl.Compiled{library, user})))
	// Output: program with kernels [run]
}

func ExampleProgram_Save() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	var file bytes.Buffer
	if err := must(c.Build(ctx, scaleSource)).Save(&file); err != nil {
		panic(err)
	}
	fmt.Println(must(c.Load(ctx, &file)))
	// Output: program with kernels [scale]
}

func ExampleQueue_Launch() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	scale, host := must(must(c.Build(ctx, scaleSource)).Kernel("scale")), []float32{1, 2, 3}
	b, q := must(cl.BufferOf(c, host)), c.Queue()

	fmt.Println(q.Launch(scale, cl.Range(3).Padded(), b, 10, 2.5))
	fmt.Println(q.Launch(scale, cl.Range(3).Padded(), b, 10, 3), b.Read(ctx, q, host), host)
	// Output:
	// cl: launch scale: argument 3 (int n): want int, got float64 2.5, which does not fit
	// <nil> <nil> [10 20 30]
}

func ExampleQueue_Start() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	scale, host := must(must(c.Build(ctx, scaleSource)).Kernel("scale")), []float32{1, 2}
	b, transfers := must(cl.NewBuffer[float32](c, 2)), must(c.NewQueue(c.Devices()[0]))

	written := must(b.WriteAsync(transfers, host))
	scaled := must(c.Queue().Start(scale, cl.Range(2).After(written), b, -1, 2))
	read := must(b.ReadAsync(transfers, host, scaled))
	fmt.Println(read.Wait(ctx), host)
	// Output: <nil> [-1 -2]
}

func ExampleNewBuffer() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	b := must(cl.NewBuffer[cl.Vec2[int32]](c, 1000))
	fmt.Println(b, must(b.Get(ctx, c.Queue(), 999)))
	// Output: buffer of 1000 cl.Vec2[int32] [0 0]
}

func ExampleBuffer_Slice() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	host := []int16{1, 2, 3, 4}
	b := must(cl.BufferOf(c, host))
	must(must(b.Slice(1, 3)).Fill(c.Queue(), 9))
	err := b.Read(ctx, c.Queue(), host)
	fmt.Println(host, err)
	// Output: [1 9 9 4] <nil>
}

func ExampleBuffer_ReadRect() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	grid := must(cl.BufferOf(c, []int32{
		1, 2, 3,
		4, 5, 6,
		7, 8, 9,
	}))
	corner, square := make([]int32, 4), cl.Rect(2, 2)
	fmt.Println(grid.ReadRect(ctx, c.Queue(), corner, square, square.At(1, 1).Pitch(3)), corner)
	// Output: <nil> [5 6 8 9]
}

func ExampleBuffer_Map() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	b := must(cl.NewBuffer[int32](c, 3, cl.Pinned))
	err := b.Map(ctx, c.Queue(), cl.MapReadWrite, func(elements []int32) error {
		elements[2] = 7
		return nil
	})
	fmt.Println(err, must(b.Get(ctx, c.Queue(), 2)))
	// Output: <nil> 7
}

func ExampleImageOf() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	photo := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	photo.Set(1, 0, color.NRGBA{R: 255, A: 255})
	in := must(cl.ImageOf(c, photo))
	out := must(in.Like())
	invert := must(must(c.Build(ctx, `kernel void invert(write_only image2d_t out, read_only image2d_t in) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(out, at, (float4)(1 - read_imagef(in, at).xyz, 1));
	}`)).Kernel("invert"))
	fmt.Println(c.Queue().Launch(invert, cl.Range(4, 4), out, in), must(out.ToImage(ctx, c.Queue())).At(1, 0))
	// Output: <nil> {0 255 255 255}
}

func ExampleContext_NewUserEvent() {
	ctx, c := context.Background(), must(cl.Open())
	defer c.Close()
	input := must(c.NewUserEvent())
	filled := must(must(cl.NewBuffer[int32](c, 4)).Fill(c.Queue(), 1, input.Event))
	_ = input.Fail(errors.New("no input"))
	fmt.Println(filled.Wait(ctx))
	// Output: cl: wait for fill buffer: work that it depends on failed: no input
}
