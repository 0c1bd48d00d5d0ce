package crew

import (
	"runtime"
	"sync"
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
	for i := range 6 {
		ran := make(chan struct{})
		Go(func() { close(ran) })
		select {
		case <-ran:
		case <-time.After(10 * time.Second):
			t.Fatalf("job %d never ran", i)
		}
		time.Sleep(linger + time.Duration(i-3)*100*time.Microsecond)
	}
}
