package cl_test

import (
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	check = testenv.Check
	fails = testenv.Fails
)

func must[T any](v T, err error) T    { return testenv.Must(v, err) }
func errOf[T any](_ T, e error) error { return e }

func equal[T comparable](t testenv.Fataler, got, want []T) {
	t.Helper()
	testenv.Equal(t, got, want)
}

// closing closes v when the test ends.
func closing[T io.Closer](t testing.TB, v T) T {
	t.Cleanup(func() { check(t, v.Close()) })
	return v
}

func zeros[T any](t testing.TB, c *cl.Context, n int, opts ...cl.MemOption) *cl.Buffer[T] {
	return closing(t, must(cl.NewBuffer[T](c, n, opts...)))
}

func newQueue(t testing.TB, c *cl.Context, opts ...cl.QueueOption) *cl.Queue {
	return closing(t, must(c.NewQueue(c.Devices()[0], opts...)))
}

func series[T cl.Scalar](n int, f func(i int) int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(f(i))
	}
	return s
}

func iota32(n int) []int32 { return series[int32](n, func(i int) int { return i }) }

// noise returns bytes that repeat at no power of two.
func noise(n, seed int) []byte {
	return series[byte](n, func(i int) int { return (i + seed) * 2654435761 >> 13 })
}

func isSimulator(c *cl.Context) bool { return c.Devices()[0].Platform().Name() == "Oclgrind" }

// scaled shrinks a size or a count for a simulator.
func scaled(c *cl.Context, n int) int {
	if isSimulator(c) {
		return n/50 + 1
	}
	return n
}

const basicKernels = `
kernel void add(global const float *a, global const float *b, global float *sum, int n) {
	int i = get_global_id(0);
	if (i < n) sum[i] = a[i] + b[i];
}
kernel void set(global int *a, int v) { a[get_global_id(0)] = v; }
kernel void plus(global int *a, int v) { a[get_global_id(0)] += v; }
kernel void times(global int *a, int v) { a[get_global_id(0)] *= v; }
kernel void copy(global int *dst, global const int *src) { dst[get_global_id(0)] = src[get_global_id(0)]; }
kernel void spin(global uint *a, uint n) {
	uint x = a[get_global_id(0)];
	for (uint i = 0; i < n; i++) x = x * x + 1664525u;
	a[get_global_id(0)] = x;
}`

func basic(t testing.TB, c *cl.Context, name string) *cl.Kernel {
	t.Helper()
	return cltest.Kernel(t, c, basicKernels, name)
}

// busy returns a function that keeps a queue busy for about d: with a kernel on each compute unit, or,
// on a simulator that runs kernels inside the call that enqueues them, with a user event.
func busy(t *testing.T, c *cl.Context) func(q *cl.Queue, d time.Duration) *cl.Event {
	if isSimulator(c) {
		return func(q *cl.Queue, d time.Duration) *cl.Event {
			u := must(c.NewUserEvent())
			time.AfterFunc(d, func() { _ = u.Complete() })
			return must(q.Marker(u.Event))
		}
	}
	units := c.Devices()[0].Info().MaxComputeUnits
	k, b, work := basic(t, c, "spin"), zeros[uint32](t, c, units), cl.Range(units).Group(1)
	const turns = 10_000_000
	took := time.Hour
	for range 3 {
		start := time.Now()
		check(t, must(c.Queue().Start(k, work, b, turns)).Wait(t.Context()))
		took = min(took, time.Since(start))
	}
	return func(q *cl.Queue, d time.Duration) *cl.Event {
		return must(q.Start(k, work, b, int(min(turns*d.Seconds()/took.Seconds(), 4e9))))
	}
}

// collecting runs the collector without pause until the test ends.
func collecting(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() {
		for t.Context().Err() == nil {
			runtime.GC()
			time.Sleep(100 * time.Microsecond)
		}
	})
	t.Cleanup(wg.Wait)
}

func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// within fails the test if f takes longer than any call should that does not wait for a kernel.
func within(t *testing.T, what string, f func()) {
	t.Helper()
	start := time.Now()
	if f(); time.Since(start) > 350*time.Millisecond {
		t.Errorf("%s took %v", what, time.Since(start))
	}
}

func isDisguised() bool { return strings.Contains(os.Getenv("GOCL_TEST_DRIVER"), "discrete") }

// countCalls counts the calls of a driver function from now on.
func countCalls(t *testing.T, prefix string) func() int {
	var n atomic.Int32
	testdriver.Override(t, func(call testdriver.Call) uintptr {
		if strings.HasPrefix(call.Name, prefix) {
			n.Add(1)
		}
		return call.Forward()
	})
	return func() int { return int(n.Load()) }
}

// faultingDevice answers as NVIDIA's driver does after a kernel's illegal access.
func faultingDevice(call testdriver.Call) uintptr {
	r := call.Forward()
	switch call.Name {
	case "clGetEventInfo", "clWaitForEvents":
		return call.Fail(-9999)
	case "clFinish":
		return call.Fail(raw.INVALID_COMMAND_QUEUE)
	}
	return r
}
