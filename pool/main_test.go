package pool_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
	"github.com/gocl/gocl/pool"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	check = testenv.Check
	fails = testenv.Fails
)

func must[T any](v T, err error) T { return testenv.Must(v, err) }

func errOf[T any](_ T, err error) error { return err }

func equal[T comparable](t testenv.Fataler, got []T, want ...T) {
	t.Helper()
	testenv.Equal(t, got, want)
}

type (
	state = *pool.Kernels
	task  = pool.Task[state, int32]
)

// adding is a set-up whose kernel "step" adds a number to each element.
func adding(n int) pool.Setup[state] {
	return pool.Build("kernel void step(global int *a) { a[get_global_id(0)] += N; }", cl.Define("N", n))
}

// newSet returns a set of n contexts, on as many different devices as there are.
func newSet(t testing.TB, n int) *pool.Set {
	all, devices := cltest.Devices(t), make([]*cl.Device, n)
	for i := range devices {
		devices[i] = all[i%len(all)]
	}
	set := must(pool.NewSet(devices...))
	t.Cleanup(func() { check(t, set.Close()) })
	return set
}

func newPool(t testing.TB, devices int, opts ...pool.Option) *pool.Pool[state] {
	return poolOn(t, newSet(t, devices), adding(1), opts...)
}

func poolOn[S any](t testing.TB, set *pool.Set, setup pool.Setup[S], opts ...pool.Option) *pool.Pool[S] {
	p := must(pool.New(t.Context(), set, setup, opts...))
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

// stepSlice enqueues the kernel over a slice, and leaves the waiting to the pool.
func stepSlice(_ context.Context, q *cl.Queue, k state, data []int32) (int32, error) {
	b, err := cl.BufferOf(q.Context(), data)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	if err := k.Launch("step", cl.Range(len(data)), b); err != nil {
		return 0, err
	}
	return 0, errOf(b.ReadAsync(q, data))
}

// step runs the kernel on one number.
func step(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
	data := []int32{x}
	if _, err := stepSlice(ctx, q, k, data); err != nil {
		return 0, err
	}
	if err := q.Finish(ctx); err != nil {
		return 0, err
	}
	return data[0], nil
}

func with[I any](f pool.Func[state, I, int32], input I) task {
	return func(ctx context.Context, q *cl.Queue, k state) (int32, error) { return f(ctx, q, k, input) }
}

func submit(t testing.TB, p *pool.Pool[state], f task, opts ...pool.TaskOption) *pool.Future[int32] {
	return must(pool.Submit(t.Context(), p, f, opts...))
}

func results(t testing.TB, futures ...*pool.Future[int32]) (values []int32) {
	for _, f := range futures {
		values = append(values, must(f.Wait(t.Context())))
	}
	return values
}

func count(from, n int) []int32 {
	list := make([]int32, n)
	for i := range list {
		list[i] = int32(from + i)
	}
	return list
}

// occupy gives n workers a task that lasts until the returned function is called, or the test ends.
func occupy(t testing.TB, p *pool.Pool[state], n int) (release func()) {
	started, gate := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	for range n {
		submit(t, p, func(context.Context, *cl.Queue, state) (int32, error) {
			started <- struct{}{}
			<-gate
			return 0, nil
		})
		<-started
	}
	return release
}

// soon is a context whose deadline passes while the caller waits for something that is held up.
func soon(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

// hold keeps a queue's later commands from running until the returned event is set.
func hold(q *cl.Queue) *cl.UserEvent {
	gate := must(q.Context().NewUserEvent())
	must(q.Barrier(gate.Event))
	return gate
}

// faults returns a function that makes the driver lose the device of a queue.
func faults(t testing.TB) (lose func(*cl.Queue)) {
	var doomed sync.Map
	testdriver.Override(t, func(c testdriver.Call) uintptr {
		if c.Name == "clEnqueueMarkerWithWaitList" {
			if _, ok := doomed.LoadAndDelete(c.Args[0]); ok {
				return c.Fail(raw.DEVICE_NOT_AVAILABLE)
			}
		}
		return c.Forward()
	})
	return func(q *cl.Queue) {
		other := must(q.Context().NewQueue(q.Device()))
		defer other.Close()
		doomed.Store(uintptr(other.Raw()), true)
		_, _ = other.Marker()
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !testenv.Eventually(done) {
		t.Fatal("never happened:", what)
	}
}

func isDone(f *pool.Future[int32]) bool {
	select {
	case <-f.Done():
		return true
	default:
		return false
	}
}
