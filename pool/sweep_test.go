package pool_test

import (
	"context"
	"slices"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/pool"
)

// The scenario makes a context for each fault, which takes minutes in all on a GPU. The pool's code is
// the same for every device, so the worst one will do.
func TestEachDriverCallFails(t *testing.T) {
	devices, err := cl.Devices()
	if err != nil {
		t.Fatal(err)
	}
	testdriver.Sweep(t, func() error {
		set, err := pool.NewSet(devices[len(devices)-1])
		if err != nil {
			return err
		}
		defer set.Close()
		p, err := pool.New(t.Context(), set, pool.Build("kernel void twice(global int *a) { a[0] *= 2; }"))
		if err != nil {
			return err
		}
		defer p.Close()
		results, err := pool.Map(t.Context(), p, []int32{1, 2}, func(ctx context.Context, q *cl.Queue, k *pool.Kernels, v int32) (int32, error) {
			b, err := cl.BufferOf(q.Context(), []int32{v})
			if err != nil {
				return 0, err
			}
			defer b.Close()
			if err := k.Launch("twice", cl.Range(1), b); err != nil {
				return 0, err
			}
			return b.Get(ctx, q, 0)
		}, pool.Repeatable)
		if err == nil && !slices.Equal(results, []int32{2, 4}) {
			return testdriver.ErrWrong
		}
		return err
	})
}
