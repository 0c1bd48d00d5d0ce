//go:build linux

// Clblast multiplies matrices with the CLBlast library, on gocl's own buffers and queue.
// On Debian and Ubuntu the library is in the package libclblast1.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ebitengine/purego"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
)

const (
	rowMajor, asItIs = 101, 111
	m, n, k          = 40, 24, 32 // an m×k matrix times a k×n one
)

// sgemm is CLBlastSgemm: c = alpha·a·b + beta·c.
var sgemm func(layout, transposeA, transposeB int32, m, n, k uint64, alpha float32,
	a raw.Mem, aOffset, aPitch uint64, b raw.Mem, bOffset, bPitch uint64, beta float32,
	c raw.Mem, cOffset, cPitch uint64, queue *raw.CommandQueue, event *raw.Event) int32

func main() {
	c := must(cl.Open()) // first, since a driver may need a newer C++ library than CLBlast would load
	defer c.Close()
	library, err := purego.Dlopen("libclblast.so.1", purego.RTLD_NOW)
	if err != nil {
		log.Panicf("%v (apt install libclblast1)", err)
	}
	purego.RegisterLibFunc(&sgemm, library, "CLBlastSgemm")

	xs, ys := matrix(m*k), matrix(k*n)
	a, b, product := must(cl.BufferOf(c, xs)), must(cl.BufferOf(c, ys)), must(cl.NewBuffer[float32](c, m*n))
	// A handle is valid only while its buffer is reachable, which these calls see to.
	defer a.Close()
	defer b.Close()

	queue := c.Queue().Raw()
	if status := sgemm(rowMajor, asItIs, asItIs, m, n, k, 1, must(a.Raw()), 0, k, must(b.Raw()), 0, n, 0,
		must(product.Raw()), 0, n, &queue, nil); status != 0 {
		log.Panicf("CLBlast failed with %d", status)
	}
	got := make([]float32, m*n)
	if err := product.Read(context.Background(), c.Queue(), got); err != nil { // follows CLBlast's kernels
		log.Panic(err)
	}
	for i, v := range got {
		var want float32
		for j := range k {
			want += xs[i/n*k+j] * ys[j*n+i%n]
		}
		if v != want {
			log.Panicf("element %d is %v, want %v", i, v, want)
		}
	}
	fmt.Printf("the product of %d×%d and %d×%d is right\n", m, k, k, n)
}

// matrix returns small whole numbers, whose products and sums are exact.
func matrix(size int) []float32 {
	values := make([]float32, size)
	for i := range values {
		values[i] = float32(rand.IntN(19) - 9)
	}
	return values
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
