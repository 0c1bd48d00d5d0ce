package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachCallsOnceAndHelpersLeave(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	before := runtime.NumGoroutine()
	var callers sync.WaitGroup
	for cores := range 9 {
		callers.Go(func() {
			for n := range 200 {
				calls := make([]int, n)
				Each(n, cores, func(i int) { runtime.Gosched(); calls[i]++ })
				for i, c := range calls {
					if c != 1 {
						t.Errorf("%d of %d was called %d times, on %d cores", i, n, c, cores)
					}
				}
			}
		})
	}
	callers.Wait()
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(linger / 10) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestNoJobIsLostAtAHelpersDeadline(t *testing.T) {
	var ran atomic.Int32
	for i := range int32(6) {
		Go(func() { ran.Add(1) })
		Await(func() bool { return ran.Load() == i+1 })
		time.Sleep(linger + time.Duration(i-3)*100*time.Microsecond)
	}
}
