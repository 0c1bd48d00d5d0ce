package pool_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

const source = `kernel void square(global int *a) { a[get_global_id(0)] *= a[get_global_id(0)]; }`

// square is a task for one input.
func square(ctx context.Context, q *cl.Queue, k *pool.Kernels, x int32) (int32, error) {
	b, err := cl.BufferOf(q.Context(), []int32{x})
	if err != nil {
		return 0, err
	}
	defer b.Close()
	if err := k.Launch("square", cl.Range(1), b); err != nil {
		return 0, err
	}
	return b.Get(ctx, q, 0)
}

func Example() {
	ctx := context.Background()
	set, err := pool.Open() // every device of every platform
	if err != nil {
		log.Fatal(err)
	}
	defer set.Close()
	p, err := pool.New(ctx, set, pool.Build(source), pool.Queues(2))
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	fmt.Println(pool.Map(ctx, p, []int32{1, 2, 3, 4}, square, pool.Repeatable))
	// Output: [1 4 9 16] <nil>
}

// openPool returns the pool of the package's example, and a function that closes it.
func openPool() (*pool.Pool[*pool.Kernels], func()) {
	set := must(pool.Open())
	p := must(pool.New(context.Background(), set, pool.Build(source)))
	return p, func() { must(0, errors.Join(p.Close(), set.Close())) }
}

func ExampleSubmit() {
	ctx := context.Background()
	p, done := openPool()
	defer done()

	future, err := pool.Submit(ctx, p, func(ctx context.Context, q *cl.Queue, k *pool.Kernels) (int32, error) {
		return square(ctx, q, k, 12)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(future.Wait(ctx))
	// Output: 144 <nil>
}

func ExampleMap() {
	p, done := openPool()
	defer done()

	squares, err := pool.Map(context.Background(), p, []int32{3, 50000, 4},
		func(ctx context.Context, q *cl.Queue, k *pool.Kernels, x int32) (int32, error) {
			if x > 46340 {
				return 0, errors.New("too large")
			}
			return square(ctx, q, k, x)
		})
	errs, _ := errors.AsType[pool.Errors](err)
	fmt.Println(squares, errs[0] != nil, errs[1] != nil, errs[2] != nil)
	// Output: [9 0 16] false true false
}

func ExampleStream() {
	p, done := openPool()
	defer done()

	for r, err := range pool.Stream(context.Background(), p, slices.Values([]int32{5, 6, 7}), square) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Input, r.Value)
	}
	// Unordered output:
	// 5 25
	// 6 36
	// 7 49
}

func ExampleFirst() {
	p, done := openPool()
	defer done()

	fmt.Println(pool.First(context.Background(), p, []int32{6, 7, 8, 9},
		func(ctx context.Context, q *cl.Queue, k *pool.Kernels, x int32) (int32, error) {
			y, err := square(ctx, q, k, x)
			if err == nil && y != 64 {
				err = errors.New("not the root")
			}
			return x, err
		}))
	// Output: 8 <nil>
}

func ExamplePool_Switch() {
	ctx := context.Background()
	p, done := openPool()
	defer done()
	task := func(ctx context.Context, q *cl.Queue, k *pool.Kernels) (int32, error) { return square(ctx, q, k, 3) }

	before, err := pool.Submit(ctx, p, task)
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Switch(ctx, pool.Build(`kernel void square(global int *a) { *a *= -*a; }`)); err != nil {
		log.Fatal(err)
	}
	after, err := pool.Submit(ctx, p, task)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(before.Wait(ctx))
	fmt.Println(after.Wait(ctx))
	// Output:
	// 9 <nil>
	// -9 <nil>
}

func ExampleBarrier() {
	set, err := pool.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer set.Close()
	contexts := set.Contexts()
	barrier, err := pool.NewBarrier(len(contexts))
	if err != nil {
		log.Fatal(err)
	}

	round, copies := barrier.Round(), make([][2]int32, len(contexts))
	for i, c := range contexts {
		b, err := cl.BufferOf(c, []int32{1, 2})
		if err == nil {
			_, err = b.ReadAsync(c.Queue(), copies[i][:])
		}
		if err != nil {
			log.Fatal(err)
		}
		barrier.Arrive(c.Queue())
	}
	err = round.Wait(context.Background())
	fmt.Println(slices.Compact(copies), err)
	// Output: [[1 2]] <nil>
}
