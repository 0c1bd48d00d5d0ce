package cl_test

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

// A script runs the steps of a scenario until one fails.
type script struct {
	ctx context.Context
	c   *cl.Context
	q   *cl.Queue
}

type stopped struct{ error }

func try[T any](v T, err error) T {
	if err != nil {
		panic(stopped{err})
	}
	return v
}

func do(err error) { try(0, err) }

func same[T comparable](got, want []T) {
	if !slices.Equal(got, want) {
		do(testdriver.ErrWrong)
	}
}

func (s script) holds(b *cl.Buffer[int32], want []int32) {
	got := make([]int32, b.Len())
	do(b.Read(s.ctx, s.q, got))
	same(got, want)
}

// sweep runs a scenario on the best device, with each of its driver calls failing in turn. Making a
// context on a GPU takes too long for that, so there one context is adopted again and again.
func sweep(t *testing.T, scenario func(script)) {
	base := cltest.NewContext(t, cltest.Devices(t)[0])
	open := func() (*cl.Context, error) { return cl.NewContext(base.Devices()) }
	if base.Devices()[0].Type() == cl.GPU && !isDisguised() {
		open = func() (*cl.Context, error) { return cl.AdoptContext(base.Raw()) }
	}
	testdriver.Sweep(t, func() (err error) {
		defer func() {
			p := recover()
			if s, ok := p.(stopped); ok {
				err = s.error
			} else if p != nil {
				panic(p)
			}
		}()
		c := try(open())
		defer c.Close()
		scenario(script{t.Context(), c, c.Queue()})
		return nil
	})
}

func TestFaultsInLaunchesAndEvents(t *testing.T) {
	sweep(t, func(s script) {
		p := try(s.c.Build(s.ctx, "kernel void plus(global int *a, int v) { a[get_global_id(0)] += v; }"))
		k, b, other := try(p.Kernel("plus")), try(cl.NewBuffer[int32](s.c, 256)), try(s.c.NewQueue(s.q.Device(), cl.Profiling))
		u, view, got := try(s.c.NewUserEvent()), try(b.Slice(128, 130)), make([]int32, 2)
		do(s.q.Launch(k, cl.Range(2), view, 1))
		held := try(other.Start(k, cl.Range(1).After(u.Event, try(s.q.Marker())), view, 2))
		read := try(view.ReadAsync(s.q, got, held))
		do(u.Complete())
		<-other.Done()
		<-read.Done()
		do(read.Err())
		same(got, []int32{3, 1})
		try(held.Profile())
		s.holds(try(b.Slice(127, 129)), []int32{0, 3})
	})
}

func TestFaultsInMemory(t *testing.T) {
	sweep(t, func(s script) {
		b := try(cl.BufferOf(s.c, iota32(6)))
		try(try(b.Slice(1, 6)).CopyFrom(s.q, try(b.Slice(0, 5))))
		s.holds(b, []int32{0, 0, 1, 2, 3, 4})
		try(try(cl.Cast[[3]int32](b)).Fill(s.q, [3]int32{7, 8, 9}))
		do(b.Map(s.ctx, s.q, cl.MapReadWrite, func(m []int32) error { m[0]++; return nil }))
		s.holds(b, []int32{8, 8, 9, 7, 8, 9})
		over := try(cl.BufferOver(s.c, iota32(2)))
		s.holds(over, iota32(2))
		m, got := try(cl.NewImage[byte](s.c, cl.Image2D, cl.Rect(2, 1), rgba8)), noise(8, 0)
		try(try(m.Region(cl.Rect(1, 1))).Fill(s.q, [4]float64{1, 2, 3, 4}))
		do(m.Read(s.ctx, s.q, got))
		same(got, []byte{1, 2, 3, 4, 0, 0, 0, 0})
		try(s.c.NewSampler(cl.SamplerConfig{}))
		if hasSVM(raw.DEVICE_SVM_COARSE_GRAIN_BUFFER)(s.q.Device()) {
			s.holds(try(cl.BufferOf(s.c, iota32(2), cl.SharedVirtual)), iota32(2))
		}
	})
}

func TestFaultsInLargeTransfers(t *testing.T) {
	data, got := noise(4<<20+1, 0), make([]byte, 4<<20+1)
	sweep(t, func(s script) {
		cl.PinBlocks(s.c, 2)
		b := try(cl.BufferOf(s.c, data))
		clear(got)
		do(try(b.ReadAsync(s.q, got)).Wait(s.ctx))
		same(got[len(got)-999:], data[len(got)-999:])
		do(try(b.Slice(1, b.Len())).Write(s.ctx, s.q, data[:len(data)-1]))
		do(b.Read(s.ctx, s.q, got))
		if !bytes.Equal(got[1:], data[:len(data)-1]) {
			do(testdriver.ErrWrong)
		}
	})
}

func TestFaultsInBuilds(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	sweep(t, func(s script) {
		p := try(s.c.Build(s.ctx, "typedef int num; kernel void k(num n) {}"))
		var file bytes.Buffer
		do(p.Save(&file))
		same([]string{try(try(s.c.Load(s.ctx, &file)).Kernel("k")).Params()[0].Resolved}, []string{"int"})
	})
}

func TestOpenCL12IsEnough(t *testing.T) {
	testenv.InChild(t, func() {
		newer := regexp.MustCompile(`SVM|Pipe|WithProperties|WithIL|CloneKernel|SubGroup|ExecInfo|Specialization`)
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if newer.MatchString(call.Name) {
				t.Errorf("%s was called", call.Name)
			}
			return call.Forward()
		})
		TestVectorAdd(t)
		c := cltest.NewContext(t, cltest.Devices(t)[0])
		fails(t, errOf(cl.NewBuffer[byte](c, 1, cl.SharedVirtual)), cl.ErrUnsupported)
		fails(t, errOf(cl.NewPipe[byte](c, 1)), cl.ErrUnsupported)
	}, "GOCL_TEST_DRIVER=1.2")
}

func TestMissingSymbolIsAnError(t *testing.T) {
	testenv.InChild(t, func() {
		ffi.Hide("clCreateSampler", "clEnqueueFillBuffer")
		c := cltest.NewContext(t, cltest.Devices(t)[0])
		fails(t, errOf(c.NewSampler(cl.SamplerConfig{})), cl.ErrUnsupported, "clCreateSampler")
		fails(t, errOf(zeros[byte](t, c, 1).Get(t.Context(), c.Queue(), 0)), cl.ErrUnsupported, "clEnqueueFillBuffer")
	})
}

func TestLastingLackOfMemoryEndsAWait(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, k, b, sampler := c.Queue(), basic(t, c, "plus"), zeros[int32](t, c, 1), must(c.NewSampler(cl.SamplerConfig{}))
		check(t, q.Launch(k, cl.Range(1), b, 1))
		const patience = 50
		var tries atomic.Int32
		stop := testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clEnqueueMarkerWithWaitList" && tries.Add(1) < patience {
				return call.Fail(raw.OUT_OF_HOST_MEMORY)
			}
			return call.Forward()
		})
		check(t, sampler.Close()) // its release waits for the queue, as does freeing memory
		fails(t, q.Finish(t.Context()), cl.ErrOutOfMemory)
		if c.FreeScratch(); tries.Load() >= patience {
			t.Error("it tried for as long as memory was short")
		}
		stop()
		equal(t, cltest.Read(t, b), []int32{1})
	}, hasImages)
}

// Up to OpenCL 2.0, a blocking write promises only that its source has been read.
func TestBlockingWritesAreFinished(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		var unfinished sync.Map
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clFinish" {
				unfinished.Delete(call.Args[0])
			} else if strings.HasPrefix(call.Name, "clEnqueueWrite") && call.Args[2] == raw.TRUE {
				unfinished.Store(call.Args[0], call.Name)
			}
			return call.Forward()
		})
		finished := func() {
			for _, name := range unfinished.Range {
				t.Fatalf("%s may still be running", name)
			}
		}
		b := zeros[byte](t, c, 1<<20)
		finished()
		check(t, b.Write(t.Context(), c.Queue(), noise(1<<20, 0)))
		finished()
	})
}
