package cltest_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// recorder stands in for a test that is meant to fail.
type recorder struct {
	testing.TB
	cleanups []func()
	errors   []string
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestLeaksFailTheTest(t *testing.T) {
	for _, d := range cltest.Devices(t) {
		r := &recorder{TB: t}
		c := cltest.NewContext(r, d)
		cltest.Buffer(r, c, []int32{1})
		kept := testenv.Must(cl.NewBuffer[int32](c, 4))
		testenv.Must(cl.NewBuffer[int32](c, 4))
		testenv.Must(c.NewQueue(d))
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
		for _, f := range slices.Backward(r.cleanups) {
			f()
		}
		if want := []string{"cltest: leaked 2 × buffer, 1 × queue"}; !slices.Equal(r.errors, want) || !kept.Closed() {
			t.Errorf("got %q, want %q", r.errors, want)
		}
	}
}

func TestImageOverABufferIsNoLeak(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testenv.Must(cl.ImageOver(cltest.Buffer(t, c, make([]byte, 64)), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUnorm8}))
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}, func(d *cl.Device) bool { return d.Info().ImageSupport })
}

func TestRunVisitsEachDevice(t *testing.T) {
	var seen []*cl.Device
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		seen = append(seen, c.Devices()...)
		k := cltest.Kernel(t, c, "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }", "twice")
		b := cltest.Buffer(t, c, []int32{1, 2})
		testenv.Check(t, c.Queue().Launch(k, cl.Range(2), b))
		testenv.Equal(t, cltest.Read(t, b), []int32{2, 4})
	})
	if !slices.Equal(seen, cltest.Devices(t)) {
		t.Errorf("ran on %v", seen)
	}
}
