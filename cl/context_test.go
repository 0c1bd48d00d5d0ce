package cl_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestCloseWithWorkInFlight(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, got := basic(t, c, "set"), cltest.Buffer(t, c, iota32(4)), make([]int32, 4)
		busy(t, c)(newQueue(t, c), 50*time.Millisecond)
		read := must(b.ReadAsync(c.Queue(), got))
		together(6, func(g int) {
			if g < 2 {
				time.Sleep(20 * time.Millisecond)
				if err := c.Close(); err != nil {
					t.Error(err)
				}
				return
			}
			for err := error(nil); !errors.Is(err, cl.ErrClosed); {
				if err != nil {
					t.Error(err)
					return
				}
				own, createErr := cl.NewBuffer[int32](c, 100_000)
				if err = createErr; err == nil {
					err = errors.Join(c.Queue().Launch(k, cl.Range(4), own, g), own.Read(t.Context(), c.Queue(), make([]int32, own.Len())))
				}
			}
		})
		equal(t, got, iota32(4))
		check(t, read.Wait(t.Context()))
		for _, object := range []interface{ Closed() bool }{c, c.Queue(), k, k.Program(), b} {
			if !object.Closed() || !strings.HasSuffix(fmt.Sprint(object), "(closed)") {
				t.Errorf("%v is not closed", object)
			}
		}
		fails(t, errOf(c.Build(t.Context(), basicKernels)), cl.ErrClosed)
		fails(t, errOf(c.NewQueue(c.Devices()[0])), cl.ErrClosed)
	})
}

func TestShutdownHasADeadline(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		release := make(chan struct{})
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clEnqueueMarkerWithWaitList" {
				<-release // a hung device
			}
			return call.Forward()
		})
		must(zeros[int32](t, c, 1).Fill(c.Queue(), 1))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		within(t, "Shutdown", func() { fails(t, c.Shutdown(ctx), context.DeadlineExceeded) })
		close(release)
		check(t, c.Close())
	})
}

func TestClosedQueueStillRunsItsCommands(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, u, b := newQueue(t, c), must(c.NewUserEvent()), zeros[int32](t, c, 1)
		e := must(b.Fill(q, 5, u.Event))
		check(t, q.Close())
		fails(t, errOf(q.Marker()), cl.ErrClosed)
		check(t, errors.Join(u.Complete(), e.Wait(t.Context())))
		equal(t, cltest.Read(t, b), []int32{5})
	})
}

func TestTheCollectorFreesEverything(t *testing.T) {
	settled := func() bool { return len(testdriver.Live()) == 0 }
	for _, d := range cltest.Devices(t) {
		testenv.Eventually(settled)
		func() {
			c := must(cl.NewContext([]*cl.Device{d}))
			c.OnError(func(string) { _ = c.Close() })
			b := must(cl.Attach(c, func() *scratch { return &scratch{must(cl.NewBuffer[byte](c, 4096))} })).b
			view := must(cl.Cast[int32](must(b.Slice(2048, 4096))))
			k := must(must(c.Build(t.Context(), basicKernels)).Kernel("set"))
			must(must(c.NewQueue(d)).Start(k, cl.Range(1), view, 1))
			must(b.ReadAsync(c.Queue(), make([]byte, 4096), must(c.NewUserEvent()).Event))
		}()
		if !testenv.Eventually(settled) {
			t.Errorf("left behind: %v", testdriver.Live())
		}
	}
}

func TestChildrenKeepTheirContextAlive(t *testing.T) {
	b := must(cl.BufferOf(must(cl.Open()), iota32(3)))
	runtime.GC()
	time.Sleep(10 * time.Millisecond)
	equal(t, cltest.Read(t, b), iota32(3))
	check(t, b.Context().Close())
}

func TestAttachedValues(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		var made atomic.Int32
		get := func() (*scratch, error) {
			return cl.Attach(c, func() *scratch { made.Add(1); return &scratch{must(cl.NewBuffer[byte](c, 1))} })
		}
		together(8, func(int) { must(get()) })
		s := must(get())
		if c.FreeScratch(); made.Load() != 1 || !s.b.Closed() {
			t.Errorf("made %d, and left the %v", made.Load(), s.b)
		}
		s.b = must(cl.NewBuffer[byte](c, 1)) // and is no leak
	})
}

func TestAttachedValueMayFailToBeMade(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		cl.SetMemoryLimit(c, 1<<10)
		panics := func() {
			defer func() { _ = recover() }()
			must(cl.Attach(c, func() *scratch { return &scratch{must(cl.NewBuffer[byte](c, 1<<20))} }))
			t.Error("there was room")
		}
		panics()
		c.FreeScratch()
		if s := must(cl.Attach(c, func() *scratch { return &scratch{must(cl.NewBuffer[byte](c, 1))} })); s.b.Len() != 1 {
			t.Errorf("got the %v", s.b)
		}
	})
}

func TestLostDeviceStaysLost(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, other := basic(t, c, "set"), zeros[int32](t, c, 1), newQueue(t, c)
		e := must(c.Queue().Start(k, cl.Range(1), b, 1))
		stop := testdriver.Override(t, faultingDevice)
		err := e.Wait(t.Context())
		stop()
		if code, _ := errors.AsType[raw.Code](err); code != -9999 {
			t.Errorf("got %v", err)
		}
		fails(t, err, "launch set", "-9999", c.Devices()[0].Name())
		for _, err := range []error{
			err, other.Launch(k, cl.Range(1), b, 1), other.Finish(t.Context()), errOf(b.Get(t.Context(), other, 0)),
			errOf(cl.NewBuffer[byte](c, 1)), errOf(c.Build(t.Context(), basicKernels)),
		} {
			fails(t, err, cl.ErrDeviceLost)
		}
	})
}

func TestErrorHandlers(t *testing.T) {
	for _, d := range cltest.Devices(t) {
		var callback, data uintptr
		stop := testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clCreateContext" {
				callback, data = call.Args[3], call.Args[4]
			}
			return call.Forward()
		})
		c := cltest.NewContext(t, d)
		stop()
		heard := make(chan string, 9)
		var removers []func()
		for i := range 3 {
			removers = append(removers, c.OnError(func(message string) { heard <- fmt.Sprint(i, message) }))
		}
		removers[0]()
		removers[0]()
		purego.SyscallN(callback, uintptr(unsafe.Pointer(ffi.CString("trouble"))), 0, 0, data)
		equal(t, []string{<-heard, <-heard}, []string{"1trouble", "2trouble"})
	}
}

func TestBadContexts(t *testing.T) {
	d := cltest.Devices(t)[0]
	fails(t, errOf(cl.NewContext(nil)), cl.ErrNoDevice)
	fails(t, errOf(cl.NewContext([]*cl.Device{nil})), "device is nil")
	fails(t, errOf(cl.NewContext([]*cl.Device{d, d})), "given twice")
}

func TestSeveralDevicesInOneContext(t *testing.T) {
	for _, p := range must(cl.Platforms(cl.Matching(os.Getenv("GOCL_DEVICE")))) {
		devices := must(p.Devices())
		c := cltest.NewContext(t, devices...)
		k, b := basic(t, c, "plus"), zeros[int32](t, c, 1<<20)
		var after []*cl.Event
		for _, d := range devices {
			after = []*cl.Event{must(closing(t, must(c.NewQueue(d))).Start(k, cl.Range(2).After(after...), b, 1))}
		}
		check(t, cl.WaitAll(t.Context(), after...))
		equal(t, cltest.Read(t, b)[1:3], []int32{int32(len(devices)), 0})

		last := devices[len(devices)-1]
		for range 2 { // the second is from the cache
			only := cltest.Kernel(t, c, basicKernels, "set", cl.ForDevices(last))
			if logs := only.Program().Logs(); len(logs) != 1 || logs[0].Device != last || !logs[0].Succeeded {
				t.Errorf("got %v", logs)
			}
			check(t, must(closing(t, must(c.NewQueue(last))).Start(only, cl.Range(1), b, 9)).Wait(t.Context()))
			if len(devices) > 1 {
				fails(t, c.Queue().Launch(only, cl.Range(1), b, 1), "not a device of the kernel's program")
			}
		}
		equal(t, cltest.Read(t, b)[:1], []int32{9})
	}
}

func TestLayersMix(t *testing.T) {
	cltest.Run(t, func(t *testing.T, own *cl.Context) {
		c := closing(t, must(cl.AdoptContext(own.Raw())))
		equal(t, c.Devices(), own.Devices())
		q := must(c.AdoptQueue(own.Queue().Raw()))

		// A launch by hand on gocl's objects, which a blocking call then follows.
		k, b, one := basic(t, own, "plus"), zeros[int32](t, own, 1), uintptr(1)
		mem, v := must(b.Raw()), int32(4)
		check(t, errors.Join(raw.SetKernelArg(must(k.Raw()), 0, 8, unsafe.Pointer(&mem)), raw.SetKernelArg(must(k.Raw()), 1, 4, unsafe.Pointer(&v))))
		check(t, own.Queue().Launch(k, cl.Range(1), b, 1))
		check(t, raw.EnqueueNDRangeKernel(q.Raw(), must(k.Raw()), 1, nil, &one, nil, 0, nil, nil))
		equal(t, cltest.Read(t, b), []int32{5})

		t.Setenv("GOCL_CACHE", "off")
		adopted := must(c.AdoptKernel(must(cltest.Kernel(t, own, "typedef int num; kernel void twice(global num *a) { a[0] *= 2; }", "twice").Raw())))
		fails(t, q.Launch(adopted, cl.Range(1), must(cl.AdoptBuffer[float32](c, mem))), "want a buffer of int")
		same, u := must(cl.AdoptBuffer[int32](c, mem)), must(own.NewUserEvent())
		check(t, b.Close())
		e := must(q.Start(adopted, cl.Range(1).After(must(c.AdoptEvent(must(u.Raw())))), same))
		handle := must(e.Raw())
		check(t, errors.Join(u.Complete(), e.Wait(t.Context())))
		check(t, must(own.AdoptEvent(handle)).Wait(t.Context()))
		equal(t, cltest.Read(t, same), []int32{10})

		failing := must(own.NewUserEvent())
		e = must(q.Marker(must(c.AdoptEvent(must(failing.Raw())))))
		check(t, failing.Fail(errors.New("elsewhere")))
		fails(t, e.Wait(t.Context()), "depends on failed")

		fails(t, errOf(cl.AdoptBuffer[int64](c, mem)), "not whole elements")
		fails(t, errOf(cl.AdoptImage[byte](c, mem)), "not an image")
		fails(t, errOf(cl.AdoptBuffer[int32](cltest.NewContext(t, c.Devices()...), mem)), "another context")
		fails(t, errOf(c.AdoptQueue(0)), "nil")
	})
}

// No method may panic on a nil or zero receiver, or on nil and zero arguments.
func TestNilNeverPanics(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, picture := basic(t, c, "set"), must(cl.ImageOf(c, image.NewGray(image.Rect(0, 0, 2, 2))))
		for _, v := range []any{
			c.Devices()[0], c.Devices()[0].Platform(), k, k.Program(), zeros[int32](t, c, 1), picture, new(cl.Pipe[int32]),
			must(c.NewSampler(cl.SamplerConfig{})), must(c.Compile(t.Context(), "")), must(c.Queue().Marker()), c.Queue(), c,
		} {
			typ := reflect.TypeOf(v)
			for _, receiver := range []reflect.Value{reflect.Zero(typ), reflect.New(typ.Elem()), reflect.ValueOf(v)} {
				for _, ctx := range []context.Context{nil, t.Context()} {
					for method, f := range receiver.Methods() {
						if method.Name != "Close" && method.Name != "Shutdown" || receiver.Interface() != v {
							callWithZeros(t, typ.String()+"."+method.Name, f, ctx)
						}
					}
				}
			}
		}
		for _, f := range []any{
			cl.NewBuffer[byte], cl.BufferOf[byte], cl.BufferOver[byte], cl.Cast[byte, byte], cl.AdoptBuffer[byte], cl.NewImage[byte], cl.ImageOf,
			cl.ImageOver[byte], cl.AdoptImage[byte], cl.NewPipe[byte], cl.AdoptPipe[byte], cl.AdoptContext, cl.AdoptDevice, cl.Attach[*scratch], cl.WaitAll,
			(*cl.UserEvent)(nil).Complete, new(cl.UserEvent).Fail,
		} {
			callWithZeros(t, fmt.Sprintf("%T", f), reflect.ValueOf(f), t.Context())
		}
		check(t, c.Close())
	})
}

func callWithZeros(t *testing.T, name string, f reflect.Value, ctx context.Context) {
	defer func() {
		if p := recover(); p != nil {
			t.Errorf("%s panics: %v", name, p)
		}
	}()
	var args []reflect.Value
	for in := range f.Type().Ins() {
		switch {
		case in == reflect.TypeFor[context.Context]() && ctx != nil:
			args = append(args, reflect.ValueOf(ctx))
		case f.Type().IsVariadic() && len(args) == f.Type().NumIn()-1:
			args = append(args, reflect.Zero(in.Elem()))
		default:
			args = append(args, reflect.Zero(in))
		}
	}
	f.Call(args)
}

// A driver that stalls when busy has its memory released in the background.
func TestCloseReturnsWhenTheDriverHasAllBack(t *testing.T) {
	d := cltest.Devices(t)[0]
	var context atomic.Uintptr // until it is released
	testdriver.Override(t, func(call testdriver.Call) uintptr {
		switch call.Name {
		case "clReleaseCommandQueue", "clWaitForEvents":
			time.Sleep(rand.N(2 * time.Millisecond))
		case "clReleaseContext":
			defer context.CompareAndSwap(call.Args[0], 0)
		}
		return call.Forward()
	})
	for range 20 {
		c := must(cl.NewContext([]*cl.Device{d}))
		context.Store(uintptr(c.Raw()))
		b := must(cl.NewBuffer[int32](c, 1))
		must(b.Raw()) // so it is not kept as a spare
		must(b.Fill(c.Queue(), 1))
		check(t, errors.Join(b.Close(), c.Close()))
		if context.Load() != 0 {
			t.Fatal("the driver's context outlives Close")
		}
	}
}

func TestSharedMemoryInUseDuringCloseIsFreed(t *testing.T) {
	cltest.Run(t, func(t *testing.T, other *cl.Context) {
		c := must(cl.NewContext(other.Devices()))
		b, freed := must(cl.NewBuffer[int32](c, 64, cl.SharedVirtual)), make(chan bool, 1)
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clSetMemObjectDestructorCallback" {
				check(t, c.Close())
			}
			return call.Forward()
		})
		check(t, b.OnRelease(func() { freed <- true }))
		if !testenv.Eventually(func() bool { return len(freed) > 0 }) {
			t.Error("the buffer was never released")
		}
	}, func(d *cl.Device) bool { return d.Info().SVMCapabilities != 0 })
}
