// Vectoradd adds two vectors on the best device.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/gocl/gocl/cl"
)

const source = `kernel void add(global float *a, global float *b, global float *sum, int n) {
	int i = get_global_id(0);
	if (i < n) sum[i] = a[i] + b[i];
}`

func main() {
	ctx := context.Background()
	xs, ys, out := []float32{1, 2, 3}, []float32{10, 20, 30}, make([]float32, 3)

	c := must(cl.Open())
	defer c.Close()
	add := must(must(c.Build(ctx, source)).Kernel("add"))
	a, b := must(cl.BufferOf(c, xs)), must(cl.BufferOf(c, ys))
	sum := must(cl.NewBuffer[float32](c, len(xs)))

	check(c.Queue().Launch(add, cl.Range(len(xs)).Padded(), a, b, sum, len(xs)))
	check(sum.Read(ctx, c.Queue(), out))
	fmt.Println(out) // [11 22 33]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T { check(err); return v }
