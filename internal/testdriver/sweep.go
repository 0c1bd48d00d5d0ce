package testdriver

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
)

// ErrWrong is what a scenario of Sweep wraps when a call succeeded with a wrong result.
var ErrWrong = errors.New("wrong result")

// cannotFail reports the calls whose failure would leave nothing to do but leak.
func cannotFail(name string) bool {
	return strings.HasPrefix(name, "clRelease") || name == "clSVMFree" || name == "clEnqueueUnmapMemObject" || name == "clEnqueueSVMUnmap"
}

// A fault is how the driver fails from a call on: once, or for good as a lost device does.
type fault struct {
	code    raw.Code
	forGood bool
}

func (f fault) answer(c Call) uintptr {
	if f.forGood && (c.Name == "clFinish" || c.Name == "clWaitForEvents" || c.Name == "clGetEventInfo") {
		// The commands of a lost device have stopped, which those of the real one must be seen to.
		if c.Name == "clGetEventInfo" {
			_, _ = waitForEvents.Call6(1, address(&c.Args[0]), unfailing, 0, 0, 0)
		} else {
			c.Forward()
		}
	}
	if f.forGood && c.Name == "clEnqueueReleaseGLObjects" && c.Args[5] == 0 { // nor does a lost device hold any
		c.Forward()
	}
	return c.Fail(f.code)
}

// Sweep runs a scenario again and again, and fails its first driver call, then its second, and so on, in
// each way that a driver fails. The scenario makes and closes all that it uses, and returns its first error.
// It must not panic, hang, leak or return ErrWrong. A failure that it gets over is fine. Calls that do not
// fail go on to the current Override.
func Sweep(t *testing.T, scenario func() error) {
	if err := scenario(); err != nil {
		t.Fatalf("with no fault: %v", err)
	}
	below := override.Load()
	defer override.Store(below)
	for _, f := range []fault{{raw.OUT_OF_RESOURCES, false}, {raw.OUT_OF_HOST_MEMORY, false}, {raw.DEVICE_NOT_AVAILABLE, true}} {
		noticed := 0
		for n := int64(1); ; n++ {
			before := settled(nil)
			var calls atomic.Int64
			var failed atomic.Pointer[string]
			var polled atomic.Uintptr
			stop := Override(t, func(c Call) uintptr {
				if below != nil {
					c = c.through(*below)
				}
				// Only the first poll of an event counts, or the number of calls would depend on timing.
				repeated := c.Name == "clGetEventInfo" && polled.Swap(c.Args[0]) == c.Args[0]
				switch {
				case !strings.HasPrefix(c.Name, "cl") || cannotFail(c.Name) || c.Name == "clWaitForEvents" && c.Args[2] == unfailing:
				case f.forGood && failed.Load() != nil:
					return f.answer(c)
				case !repeated && calls.Add(1) == n:
					failed.Store(&c.Name)
					return f.answer(c)
				}
				return c.Forward()
			})
			watchdog := time.AfterFunc(time.Minute, func() {
				debug.SetTraceback("all")
				panic(fmt.Sprintf("it hangs when call %d, %s, fails with %+v", n, *failed.Load(), f))
			})
			err := scenario()
			watchdog.Stop()
			after := settled(before)
			if stop(); failed.Load() == nil {
				if err != nil || noticed == 0 {
					t.Fatalf("after %d calls, of which %d gave an error: %v", n, noticed, err)
				}
				break
			}
			if err != nil {
				noticed++
			}
			if errors.Is(err, ErrWrong) || !isWithin(after, before) {
				t.Fatalf("call %d, %s, fails with %+v: %v; live objects went from %v to %v", n, *failed.Load(), f, err, before, after)
			}
		}
	}
}

// unfailing marks a call of the test driver's own, in an argument that the function does not have.
const unfailing = 1

var waitForEvents = ffi.Proc{Name: "clWaitForEvents"}

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// settled waits for the live objects to be no more than before, if that is not nil, and returns them.
func settled(before map[string]int) map[string]int {
	for start := time.Now(); before != nil && !isWithin(Live(), before) && time.Since(start) < 10*time.Second; {
		if time.Sleep(100 * time.Microsecond); time.Since(start) > 5*time.Millisecond {
			runtime.GC()
		}
	}
	return Live()
}

func isWithin(now, before map[string]int) bool {
	for kind, n := range now {
		if n > before[kind] || n < 0 {
			return false
		}
	}
	return true
}
