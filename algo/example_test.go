package algo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
)

// show prints a buffer, once the call that returned err has run.
func show[T any](b *cl.Buffer[T], err error) {
	host := make([]T, b.Len())
	if err == nil {
		err = b.Read(context.Background(), b.Context().Queue(), host)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(host)
}

func ExampleSort() {
	c := must(cl.Open())
	defer c.Close()
	keys := must(cl.BufferOf(c, []float32{2.5, -1, 7, 0}))
	show(keys, algo.Sort(context.Background(), c.Queue(), keys))
	// Output: [-1 0 2.5 7]
}

func ExampleSortPairs() {
	c := must(cl.Open())
	defer c.Close()
	scores, players := must(cl.BufferOf(c, []int32{70, 95, 70})), must(cl.BufferOf(c, []uint8{1, 2, 3}))
	show(players, algo.SortPairs(context.Background(), c.Queue(), scores, players, algo.Descending))
	// Output: [2 1 3]
}

func ExampleSum() {
	c := must(cl.Open())
	defer c.Close()
	fmt.Println(algo.Sum(context.Background(), c.Queue(), must(cl.BufferOf(c, []int64{1, 2, 3}))))
	// Output: 6 <nil>
}

func ExampleReduce() {
	c := must(cl.Open())
	defer c.Close()
	flags := must(cl.BufferOf(c, []uint32{0b0110, 0b0111, 0b1110}))
	fmt.Println(algo.Reduce(context.Background(), c.Queue(), flags, algo.Op[uint32]{Expr: "a & b", Identity: 1<<32 - 1}))
	// Output: 6 <nil>
}

func ExampleExclusiveSum() {
	c := must(cl.Open())
	defer c.Close()
	sizes := must(cl.BufferOf(c, []uint32{3, 1, 4, 1}))
	show(sizes, algo.ExclusiveSum(context.Background(), c.Queue(), sizes, sizes))
	// Output: [0 3 4 8]
}

func ExampleMap() {
	c := must(cl.Open())
	defer c.Close()
	xs, ys := must(cl.BufferOf(c, []float32{1, 2, 3})), must(cl.BufferOf(c, []float32{10, 20, 30}))
	show(ys, algo.Map(context.Background(), c.Queue(), ys, "a*x + y", algo.In("x", xs), algo.In("y", ys), algo.Const("a", float32(2))))
	// Output: [12 24 36]
}

func ExampleFilter() {
	c := must(cl.Open())
	defer c.Close()
	all, kept := must(cl.BufferOf(c, []int32{5, -2, 9, 0})), must(cl.NewBuffer[int32](c, 4))
	n, err := algo.Filter(context.Background(), c.Queue(), kept, all, "x > limit", algo.Const("limit", int32(0)))
	show(must(kept.Slice(0, n)), err)
	// Output: [5 9]
}

func ExampleHistogram() {
	c := must(cl.Open())
	defer c.Close()
	ages, decades := must(cl.BufferOf(c, []int32{4, 15, 19, 29, 30})), must(cl.NewBuffer[uint32](c, 3))
	show(decades, algo.Histogram(context.Background(), c.Queue(), decades, ages, 0, 29))
	// Output: [1 2 1]
}

func ExampleUniform() {
	c := must(cl.Open())
	defer c.Close()
	b := must(cl.NewBuffer[uint32](c, 2))
	show(b, algo.Uniform(context.Background(), c.Queue(), b, 0))
	// Output: [1713891541 3781805453]
}
