// Bitonic sorts with a kernel of its own, to show local memory. For real work, use algo.Sort.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/gocl/gocl/cl"
)

//go:embed bitonic.cl
var source string

const n, group = 1 << 13, 64 // powers of two; a work-group has twice as many keys as work-items

func main() {
	ctx, host := context.Background(), make([]uint32, n)
	for i := range host {
		host[i] = rand.Uint32()
	}
	c := must(cl.Open())
	defer c.Close()
	program, keys, q := must(c.Build(ctx, source)), must(cl.BufferOf(c, host)), c.Queue()
	near, far := must(program.Kernel("near")), must(program.Kernel("far"))

	pairs, tile := cl.Range(n/2).Group(group), cl.Local[uint32](2*group)
	check(q.Launch(near, pairs, keys, tile, 2, 2*group))
	for run := 4 * group; run <= n; run *= 2 {
		for distance := run / 2; distance > group; distance /= 2 {
			check(q.Launch(far, pairs, keys, run, distance))
		}
		check(q.Launch(near, pairs, keys, tile, run, run))
	}

	got := make([]uint32, n)
	check(keys.Read(ctx, q, got))
	if slices.Sort(host); !slices.Equal(got, host) {
		log.Fatal("the order is wrong")
	}
	fmt.Println(n, "keys are in order")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T { check(err); return v }
