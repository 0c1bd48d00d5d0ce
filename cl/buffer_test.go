package cl_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestNewBuffersAreZeroOnEveryQueue(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		queues := []*cl.Queue{c.Queue(), newQueue(t, c), newQueue(t, c, cl.OutOfOrder)}
		for i, n := range slices.Repeat([]int{1, 1001, 300_001, 3<<20 + 2}, 4) {
			b, got := must(cl.NewBuffer[byte](c, n)), noise(n, 1)
			must(must(b.Slice(0, 1)).Fill(queues[i%3], 0))
			check(t, must(b.Slice(1, n)).Read(t.Context(), queues[(i+1)%3], got[1:]))
			equal(t, got[1:], make([]byte, n-1))
			check(t, queues[i%3].Finish(t.Context()))
			check(t, b.Write(t.Context(), queues[0], noise(n, 2))) // for the next buffer of this size to find
			check(t, b.Close())
		}
	})
}

func TestMakingAndClosingWaitForNoQueue(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		used := cltest.Buffer(t, c, noise(8<<20, 0))
		data, done := noise(8<<20, 1), busy(t, c)(c.Queue(), time.Second)
		must(used.Fill(c.Queue(), 1))
		within(t, "making buffers", func() {
			zeros[byte](t, c, 100)
			if !isDisguised() { // its transfers need the cores that the kernel has
				cltest.Buffer(t, c, data[:100])
				zeros[byte](t, c, 8<<20)
				cltest.Buffer(t, c, data)
			}
		})
		within(t, "closing a buffer", func() { must(used.Raw()); check(t, used.Close()) })
		check(t, done.Wait(t.Context()))
	})
}

func TestTransfersOfEverySize(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const size = 72<<20 + 13
		model, other := noise(size, 0), noise(size, 77)
		b := cltest.Buffer(t, c, model)
		queues := []*cl.Queue{c.Queue(), newQueue(t, c, cl.OutOfOrder), newQueue(t, c, cl.Profiling)}
		for i, n := range []int{1, 4, 4097, 256 << 10, 256<<10 + 1, 1<<20 - 1, 1 << 20, 2<<20 + 3, 4 << 20, 9<<20 + 5, size - 9} {
			for j, q := range queues {
				at := 1 + i%4 + j
				view, got := must(b.Slice(at, at+n)), make([]byte, n+2)
				if src := other[j:][:n]; (i+j)%2 == 0 {
					check(t, view.Write(t.Context(), q, src))
					check(t, must(must(b.Slice(at-1, at+n+1)).ReadAsync(q, got)).Wait(t.Context()))
				} else {
					must(view.WriteAsync(q, src))
					check(t, must(b.Slice(at-1, at+n+1)).Read(t.Context(), q, got))
				}
				if copy(model[at:], other[j:][:n]); !bytes.Equal(got, model[at-1:][:n+2]) {
					t.Fatalf("%d bytes on the %v differ", n, q)
				}
			}
		}
		bounce, blocks := cl.StagingBytes(c)
		if discrete := !c.Devices()[0].Info().HostUnifiedMemory && c.Devices()[0].Type() == cl.GPU; discrete != (blocks > 0) || bounce == 0 || cl.MaxStagingBytes > 64<<20 {
			t.Errorf("staging has %d and %d bytes, of at most %d", bounce, blocks, cl.MaxStagingBytes)
		}
	})
}

func TestConcurrentLargeTransfers(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		together(40, func(i int) {
			data := noise(3<<20+i, i)
			b, got := must(cl.BufferOf(c, data)), make([]byte, len(data))
			defer b.Close()
			if err := b.Read(t.Context(), c.Queue(), got); err != nil || !bytes.Equal(got, data) {
				t.Errorf("transfer %d differs: %v", i, err)
			}
		})
	})
}

func TestAsyncTransfersKeepTheirOrder(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		n, q, k := 2<<20, c.Queue(), basic(t, c, "plus")
		b, first, second := zeros[int32](t, c, n), make([]int32, n), make([]int32, n)
		busy(t, c)(q, 600*time.Millisecond)
		data := iota32(n)
		within(t, "enqueueing", func() {
			must(b.WriteAsync(q, data))
			must(b.ReadAsync(q, first))
			check(t, q.Launch(k, cl.Range(1), b, 5))
			must(b.ReadAsync(q, second))
		})
		check(t, q.Finish(t.Context()))
		equal(t, first, data)
		equal(t, second, append([]int32{5}, data[1:]...))
	})
}

func TestDroppedSliceOfAnAsyncRead(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const n = 1 << 16
		b := cltest.Buffer(t, c, bytes.Repeat([]byte{0xff}, n))
		busy(t, c)(c.Queue(), 200*time.Millisecond)
		var freed atomic.Int32
		for range 20 {
			dst := make([]byte, n)
			runtime.AddCleanup(&dst[0], func(int) { freed.Add(1) }, 0)
			must(b.ReadAsync(c.Queue(), dst))
		}
		var others [][]byte
		for range 10 {
			runtime.GC()
			for range 20 {
				others = append(others, make([]byte, n))
			}
		}
		check(t, c.Queue().Finish(t.Context()))
		for _, other := range others {
			equal(t, other, make([]byte, n))
		}
		if !testenv.Eventually(func() bool { return freed.Load() == 20 }) {
			t.Errorf("only %d slices were unpinned", freed.Load())
		}
	})
}

func TestCancelledTransferLeavesItsSliceAlone(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		occupy := busy(t, c)
		for _, q := range []*cl.Queue{c.Queue(), newQueue(t, c, cl.OutOfOrder)} {
			var buffers []*cl.Buffer[byte]
			var hosts [][]byte
			for _, n := range []int{16, 600 << 10, 8 << 20} {
				buffers, hosts = append(buffers, cltest.Buffer(t, c, bytes.Repeat([]byte{1}, n))), append(hosts, make([]byte, n))
			}
			occupy(q, 900*time.Millisecond)
			for i, b := range buffers {
				for _, transfer := range []func(context.Context, *cl.Queue, []byte) error{b.Read, b.Write} {
					ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
					clear(hosts[i])
					within(t, "a cancelled transfer", func() { fails(t, transfer(ctx, q, hosts[i]), context.DeadlineExceeded) })
					cancel()
				}
				copy(hosts[i], bytes.Repeat([]byte{2}, b.Len()))
			}
			check(t, q.Finish(t.Context()))
			for i, b := range buffers {
				if bytes.Count(hosts[i], []byte{2}) != b.Len() || bytes.IndexByte(cltest.Read(t, b), 2) >= 0 {
					t.Errorf("a slice of %d bytes was used after the call returned", b.Len())
				}
			}
		}
	})
}

func TestViews(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		align, q, k := c.Devices()[0].Info().MemBaseAddrAlign/8, c.Queue(), basic(t, c, "set")
		b := zeros[int32](t, c, align)
		odd, aligned := must(b.Slice(1, 4)), must(must(b.Slice(1, align)).Slice(align/4-1, align/4+1))
		fails(t, q.Launch(k, cl.Range(3), odd, 1), "byte 4", fmt.Sprint("alignment of ", align), raw.MISALIGNED_SUB_BUFFER_OFFSET)
		fails(t, errOf(odd.Raw()), raw.MISALIGNED_SUB_BUFFER_OFFSET)
		check(t, q.Launch(k, cl.Range(2), aligned, 9))
		check(t, odd.Write(t.Context(), q, []int32{1, 2, 3}))
		equal(t, cltest.Read(t, b)[:5], []int32{0, 1, 2, 3, 0})
		equal(t, cltest.Read(t, odd.Base())[aligned.Offset()-1:][:4], []int32{0, 9, 9, 0})
		equal(t, cltest.Read(t, must(cl.Cast[uint16](odd))), []uint16{1, 0, 2, 0, 3, 0})
		fails(t, errOf(cl.Cast[int64](odd)), "not whole elements")
		fails(t, errOf(b.Slice(2, 1)), "out of range")
		fails(t, errOf(odd.Slice(0, 4)), "[0:4]")
		fails(t, errOf(odd.Get(t.Context(), q, 3)), "index 3")
		fails(t, odd.Read(t.Context(), q, make([]int32, 4)), "slice has 4 elements and the buffer has 3")
		if !odd.Overlaps(b) || odd.Overlaps(aligned) || odd.Overlaps(must(b.Slice(2, 2))) || fmt.Sprint(odd) != "view of 3 int32 at 1" {
			t.Errorf("wrong overlaps of the %v", odd)
		}

		inner := must(aligned.Slice(0, 1))
		check(t, aligned.Close())
		fails(t, q.Launch(k, cl.Range(1), aligned, 1), cl.ErrClosed)
		check(t, q.Launch(k, cl.Range(1), inner, 1))
		check(t, errors.Join(b.Close(), b.Close()))
		if fails(t, errOf(inner.Get(t.Context(), q, 0)), cl.ErrClosed); !odd.Closed() {
			t.Error("a view outlived its buffer")
		}
	})
}

func TestViewKeepsItsBufferAlive(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		view := must(must(cl.BufferOf(c, iota32(9))).Slice(7, 9))
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
		equal(t, cltest.Read(t, view), []int32{7, 8})
		check(t, c.Close())
	})
}

func TestEmptyThings(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, ctx, k := c.Queue(), t.Context(), basic(t, c, "add")
		full := zeros[float32](t, c, 3)
		for _, b := range []*cl.Buffer[float32]{
			zeros[float32](t, c, 0), cltest.Buffer[float32](t, c, nil), closing(t, must(cl.BufferOver(c, []float32{}))), must(full.Slice(1, 1)),
		} {
			gate := must(c.NewUserEvent())
			events := []*cl.Event{
				must(q.Start(k, cl.Range(4, 0), b, b, b, 0)), must(q.Start(k, cl.Range(0).Padded().After(gate.Event), b, b, b, 0)),
				must(b.ReadAsync(q, nil)), must(b.WriteAsync(q, []float32{})), must(b.Fill(q, 1)), must(b.CopyFrom(q, b)),
				must(b.CopyRect(q, b, cl.Rect(0, 2), cl.Rect(0, 2))), must(b.Migrate(q, cl.ToHost)), must(q.Marker([]*cl.Event{}...)),
			}
			check(t, q.Launch(k, cl.Range(1).After(), b, b, b, 0))
			short, cancel := context.WithTimeout(ctx, 5*time.Millisecond)
			fails(t, b.Read(short, q, nil), context.DeadlineExceeded)
			cancel()
			for _, e := range events[1:] {
				if e.Status() != cl.Queued {
					t.Errorf("%v lost its place", e)
				}
			}
			check(t, errors.Join(gate.Complete(), cl.WaitAll(ctx, events...), cl.WaitAll(ctx), b.Write(ctx, q, nil), q.Launch(k, cl.Range(0), b, b, b, 0)))
			check(t, b.Map(ctx, q, cl.MapRead, func(s []float32) error { equal(t, s, nil); return nil }))
			equal(t, cltest.Read(t, must(cl.Cast[byte](b))), nil)
		}
		fails(t, q.Launch(k, cl.Range(0), full, full, full, 0.5), "argument 4")
	})
}

func TestSizeLimits(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		limit := c.Devices()[0].Info().MaxMemAllocSize
		fails(t, errOf(cl.NewBuffer[byte](c, limit+1)), limit+1, limit, cl.ErrOutOfMemory)
		fails(t, errOf(cl.NewBuffer[float64](c, 1<<61+1)), 1<<61+1, "overflows", limit)
		fails(t, errOf(cl.NewBuffer[[3]byte](c, math.MaxInt)), "overflows")
		fails(t, errOf(cl.NewBuffer[byte](c, -1)), "negative")
		fails(t, errOf(cl.NewBuffer[byte](c, 1, cl.ReadOnly, cl.WriteOnly)), "exclude each other")
		fails(t, errOf(cl.BufferOf(c, []byte{1}, cl.Uninitialized)), "do not apply")
	})
}

func TestBufferOver4GiB(t *testing.T) {
	const n = 1<<32 + 1<<22
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b, q := zeros[byte](t, c, n, cl.Uninitialized), c.Queue()
		k := cltest.Kernel(t, c, "kernel void k(global uchar *a, ulong i) { a[i] = a[i - 1] + a[0]; }", "k")
		tail, data := must(b.Slice(n-3<<20, n)), noise(3<<20, 0)
		check(t, tail.Write(t.Context(), q, data))
		must(must(b.Slice(0, 1<<22)).Fill(q, 5))
		check(t, q.Launch(k, cl.Range(1), b, n-1))
		data[len(data)-1] = data[len(data)-2] + 5
		equal(t, cltest.Read(t, tail), data)
	}, func(d *cl.Device) bool { return d.Info().MaxMemAllocSize >= n })
}

type scratch struct{ b *cl.Buffer[byte] }

func (s *scratch) FreeScratch() { _ = s.b.Close() }
func (s *scratch) Close() error { return s.b.Close() }

func TestLongFillsAreCut(t *testing.T) {
	const n = quirks.MaxFill/8 + 3
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		fills, q := countCalls(t, "clEnqueueFillBuffer"), c.Queue()
		b := zeros[uint64](t, c, n+2, cl.Uninitialized)
		check(t, errors.Join(must(b.Slice(0, 2)).Write(t.Context(), q, []uint64{1, 1}), must(b.Slice(n, n+2)).Write(t.Context(), q, []uint64{2, 2})))
		must(must(b.Slice(1, n+1)).Fill(q, 7))
		equal(t, slices.Concat(cltest.Read(t, must(b.Slice(0, 2))), cltest.Read(t, must(b.Slice(n-4, n+2)))), []uint64{1, 7, 7, 7, 7, 7, 7, 2})
		if fills() != 2 {
			t.Errorf("it took %d fills", fills())
		}
	}, func(d *cl.Device) bool { return d.Info().MaxMemAllocSize >= 8*(n+2) })
}

func TestOutOfMemoryFreesWhatItCan(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const mib = 1 << 20
		cl.SetMemoryLimit(c, 64*mib)
		s := must(cl.Attach(c, func() *scratch { return &scratch{must(cl.NewBuffer[byte](c, 30*mib))} }))
		for range 10 {
			must(cl.NewBuffer[byte](c, 30*mib))
		}
		kept := zeros[byte](t, c, 40*mib)
		if fails(t, errOf(cl.NewBuffer[byte](c, 30*mib)), cl.ErrOutOfMemory, 30*mib); !s.b.Closed() || kept.Closed() {
			t.Error("the wrong buffer was freed")
		}

		// The driver may find out later, and in any call.
		k, b := basic(t, c, "set"), zeros[int32](t, c, 1)
		for _, failures := range []int32{1, 2} {
			var calls atomic.Int32
			stop := testdriver.Override(t, func(call testdriver.Call) uintptr {
				if call.Name == "clEnqueueNDRangeKernel" && calls.Add(1) <= failures {
					return call.Fail(raw.MEM_OBJECT_ALLOCATION_FAILURE)
				}
				return call.Forward()
			})
			if err := c.Queue().Launch(k, cl.Range(1), b, failures); failures == 2 {
				fails(t, err, cl.ErrOutOfMemory, raw.MEM_OBJECT_ALLOCATION_FAILURE)
			}
			stop()
			equal(t, cltest.Read(t, b), []int32{1})
		}
		check(t, c.Close())
	})
}

func TestClosedBuffersAreReusedAndThenReleased(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		created, released := 0, new(atomic.Int32)
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clCreateBuffer" && call.Args[2] == 4000 {
				created++
			} else if call.Name == "clReleaseMemObject" {
				released.Add(1)
			}
			return call.Forward()
		})
		k := basic(t, c, "plus")
		for range 10 {
			b := must(cl.NewBuffer[int32](c, 1000))
			check(t, c.Queue().Launch(k, cl.Range(1), b, 3))
			equal(t, cltest.Read(t, b)[:1], []int32{3})
			check(t, b.Close())
		}
		if !testenv.Eventually(func() bool { return released.Load() > 0 }) || created > 2 {
			t.Errorf("%d were created and %d released", created, released.Load())
		}
	})
}

func TestBufferInUseIsNotReused(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, other := basic(t, c, "set"), newQueue(t, c)
		old := must(cl.NewBuffer[int32](c, 10))
		busy(t, c)(c.Queue(), 100*time.Millisecond)
		check(t, errors.Join(c.Queue().Launch(k, cl.Range(10), old, 1), old.Close()))
		b := zeros[int32](t, c, 10)
		check(t, b.Write(t.Context(), other, iota32(10)))
		equal(t, cltest.Read(t, b), iota32(10))
	})
}

// A conversion would let Read write the device's bytes over Go's pointers.
func TestObjectsDoNotConvert(t *testing.T) {
	types := []reflect.Type{
		reflect.TypeFor[*cl.Buffer[uint64]](), reflect.TypeFor[*cl.Buffer[*int]](), reflect.TypeFor[*cl.Image[uint64]](),
		reflect.TypeFor[*cl.Image[*int]](), reflect.TypeFor[*cl.Pipe[uint64]](), reflect.TypeFor[*cl.Pipe[int32]](), reflect.TypeFor[*cl.Sampler](),
	}
	for _, from := range types {
		for _, to := range types {
			if from.ConvertibleTo(to) != (from == to) {
				t.Errorf("%v converts to %v", from, to)
			}
		}
	}
}

func TestViewsCloseWhileTheirBufferIsInUse(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const parts = 4
		size, rounds := c.Devices()[0].Info().MemBaseAddrAlign/8/4, scaled(c, 1500)
		k, b := basic(t, c, "plus"), zeros[int32](t, c, (parts+1)*size)
		together(parts, func(i int) {
			q := newQueue(t, c)
			for range rounds {
				view := must(b.Slice((i+1)*size, (i+1)*size+2))
				check(t, errors.Join(q.Launch(k, cl.Range(1), view, 1), view.Close(), errOf(b.Get(t.Context(), q, 0))))
			}
		})
		for i, all := 1, cltest.Read(t, b); i <= parts; i++ {
			equal(t, all[i*size:][:2], []int32{int32(rounds), 0})
		}
	})
}

func TestBufferWithViewsClosesRightAfterACommand(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const parts = 10
		q, k, size := c.Queue(), basic(t, c, "plus"), c.Devices()[0].Info().MemBaseAddrAlign/8/4
		for round := range scaled(c, 400) {
			b := must(cl.NewBuffer[int32](c, 2*parts*size+round%3))
			for i := range parts {
				check(t, q.Launch(k, cl.Range(1), must(b.Slice(2*i*size, 2*i*size+2)), i))
				equal(t, []int32{must(b.Get(t.Context(), q, 2*i*size))}, []int32{int32(i)})
			}
			if round%2 == 0 {
				must(b.Fill(q, 1))
			}
			check(t, b.Close())
		}
	})
}
