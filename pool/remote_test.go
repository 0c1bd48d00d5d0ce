//go:build remote

package pool_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/pool"
)

// These tests need the two servers that scripts/test-remote starts.

func remoteSet(t testing.TB) *pool.Set {
	if os.Getenv("GOCL_TEST_LAST_SERVER") == "" {
		t.Fatal("run this with scripts/test-remote")
	}
	set := must(pool.Open())
	if len(set.Contexts()) != 2 {
		t.Fatalf("got a %v, want two devices", set)
	}
	for _, c := range set.Contexts() {
		if version := c.Devices()[0].Info().Version; !quirks.IsRemote(version) {
			t.Fatalf("%q is not remote", version)
		}
	}
	return set
}

// stepCopy is safe to repeat, unlike stepSlice.
func stepCopy(ctx context.Context, q *cl.Queue, k state, data []int32) ([]int32, error) {
	b, err := cl.BufferOf(q.Context(), data)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if err := k.Launch("step", cl.Range(len(data)), b); err != nil {
		return nil, err
	}
	result := make([]int32, len(data))
	return result, b.Read(ctx, q, result)
}

func TestRemotePool(t *testing.T) {
	set := remoteSet(t)
	t.Cleanup(func() { check(t, set.Close()) })
	p := poolOn(t, set, adding(1), pool.Queues(2))
	const n = 1 << 22
	for _, size := range []int{1 << 14, 1 << 19} { // which are transferred in different ways
		parts := must(pool.Map(t.Context(), p, slices.Collect(slices.Chunk(count(0, n), size)), stepCopy))
		equal(t, slices.Concat(parts...), count(1, n)...)
	}
	check(t, p.Switch(t.Context(), adding(-1)))
	equal(t, must(pool.Map(t.Context(), p, count(0, 20), step)), count(-1, 20)...)
	for _, s := range p.Stats() {
		if t.Log(s); s.Succeeded == 0 || s.Failed > 0 {
			t.Error("that device did not do its part")
		}
	}
}

func TestRemoteAlgorithms(t *testing.T) {
	set := remoteSet(t)
	t.Cleanup(func() { check(t, set.Close()) })
	p, barrier := poolOn(t, set, adding(1)), must(pool.NewBarrier(2))
	for _, n := range []int{1000, 1<<20 + 7} {
		check(t, errOf(pool.Map(t.Context(), p, []uint64{1, 2}, func(ctx context.Context, q *cl.Queue, _ state, seed uint64) (any, error) {
			if err := barrier.Arrive(q).Wait(ctx); err != nil { // so that each device has one task
				return nil, err
			}
			return nil, sortAndSum(ctx, q, n, rand.New(rand.NewPCG(seed, 0)))
		})))
	}
}

func sortAndSum(ctx context.Context, q *cl.Queue, n int, random *rand.Rand) error {
	keys, sorted, want := make([]uint32, n), make([]uint32, n), uint32(0)
	for i := range keys {
		keys[i] = random.Uint32()
		want += keys[i]
	}
	b := must(cl.BufferOf(q.Context(), keys))
	defer b.Close()
	if err := cmp.Or(algo.Sort(ctx, q, b), b.Read(ctx, q, sorted)); err != nil {
		return err
	}
	slices.Sort(keys)
	if sum := must(algo.Sum(ctx, q, b)); sum != want || !slices.Equal(sorted, keys) {
		return fmt.Errorf("%d keys: sorted %v, and their sum is %d, want %d", n, slices.Equal(sorted, keys), sum, want)
	}
	return nil
}

func TestRemoteServerLost(t *testing.T) {
	const n, size, fatal, patience = 1 << 23, 1 << 15, 100, 5 * time.Second
	set := remoteSet(t)
	p := must(pool.New(t.Context(), set, adding(1)))
	must(pool.Map(t.Context(), p, slices.Repeat([][]int32{count(0, size)}, 8), stepCopy)) // which compiles the kernel
	server := must(os.FindProcess(must(strconv.Atoi(os.Getenv("GOCL_TEST_LAST_SERVER")))))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var started atomic.Int32
	start := time.Now()
	parts, err := pool.Map(ctx, p, slices.Collect(slices.Chunk(count(0, n), size)),
		func(ctx context.Context, q *cl.Queue, k state, data []int32) ([]int32, error) {
			if started.Add(1) == fatal {
				must(0, server.Kill())
			}
			return stepCopy(ctx, q, k, data)
		}, pool.Repeatable)
	took := time.Since(start)
	t.Logf("after %v and %d attempts: error %v", took, started.Load(), err)
	for _, s := range p.Stats() {
		t.Logf("%v, %d running", s, s.Running)
	}
	switch {
	case started.Load() < fatal || took > patience+time.Second:
		t.Error("the job ended before the server was killed, or long after its deadline")
	case err == nil:
		equal(t, slices.Concat(parts...), count(1, n)...)
	case !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, cl.ErrDeviceLost):
		t.Error("that error does not say what happened")
	}
	t.Log("closing the pool:", p.Shutdown(soon(t)))
	t.Log("closing the set:", set.Shutdown(soon(t)))
}

func BenchmarkRemote(b *testing.B) {
	set := remoteSet(b)
	defer set.Close()
	ctx, c := b.Context(), set.Contexts()[0]
	q, data := c.Queue(), make([]int32, 4<<20)
	k, small, large := must(adding(1)(ctx, q)), must(cl.NewBuffer[int32](c, 1)), must(cl.BufferOf(c, data))
	p := must(pool.New(ctx, set, adding(1)))
	defer p.Close()
	for _, work := range []struct {
		name  string
		bytes int
		run   func() error
	}{
		{"launch", 0, func() error { return cmp.Or(k.Launch("step", cl.Range(1), small), q.Finish(ctx)) }},
		{"task-of-4KiB", 0, func() error { return errOf(pool.Map(ctx, p, [][]int32{data[:1<<10]}, stepCopy)) }},
		{"task-of-256KiB", 0, func() error { return errOf(pool.Map(ctx, p, [][]int32{data[:1<<16]}, stepCopy)) }},
		{"write", 4 * len(data), func() error { return large.Write(ctx, q, data) }},
		{"read", 4 * len(data), func() error {
			return cmp.Or(k.Launch("step", cl.Range(1), large), large.Read(ctx, q, data)) // the kernel makes the host's copy stale
		}},
	} {
		check(b, work.run())
		b.Run(work.name, func(b *testing.B) {
			for b.SetBytes(int64(work.bytes)); b.Loop(); {
				check(b, work.run())
			}
		})
	}
}
