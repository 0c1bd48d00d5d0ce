// Package crew brings several cores to a short job at once.
//
// Go wakes a core for a new goroutine only when the last one that it woke has found work, which for twelve
// cores of a virtual machine takes a millisecond. But it wakes one for each goroutine that its network
// poller has ready. So helpers wait for their next job on a pipe, for a moment.
package crew

import (
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocl/gocl/internal/pace"
)

const (
	linger  = 250 * time.Millisecond
	maxIdle = 16
)

type helper struct {
	bell *os.File
	job  func() // guarded by mu, and nil while the helper is idle
}

var (
	mu   sync.Mutex
	idle []*helper
)

// Go runs job on another goroutine.
func Go(job func()) {
	mu.Lock()
	defer mu.Unlock()
	if len(idle) == 0 {
		go serve(job)
		return
	}
	h := idle[len(idle)-1]
	idle, h.job = idle[:len(idle)-1], job
	_, _ = h.bell.Write([]byte{0}) // if that fails, the helper finds its job at its deadline
	go func() {}()                 // wakes a thread to poll, or else the runtime may not for 10 ms
}

func serve(job func()) {
	job()
	r, w, err := os.Pipe()
	if err != nil {
		return
	}
	defer r.Close()
	defer w.Close()
	for h := (&helper{bell: w}); r.SetReadDeadline(time.Now().Add(linger)) == nil && h.rest(); job() {
		_, _ = r.Read(make([]byte, 1))
		if job = h.rise(); job == nil {
			return
		}
	}
}

func (h *helper) rest() bool {
	mu.Lock()
	defer mu.Unlock()
	if len(idle) >= maxIdle {
		return false
	}
	idle = append(idle, h)
	return true
}

func (h *helper) rise() (job func()) {
	mu.Lock()
	defer mu.Unlock()
	if job, h.job = h.job, nil; job == nil {
		idle = slices.DeleteFunc(idle, func(other *helper) bool { return other == h })
	}
	return job
}

// Each calls f for 0 to n-1, on at most so many cores, of which this is one. It waits for no helper that
// comes too late to be of use.
func Each(n, cores int, f func(i int)) {
	var taken, done atomic.Int64
	work := func() {
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			f(i - 1)
			done.Add(1)
		}
	}
	for range min(n, cores, runtime.GOMAXPROCS(0)) - 1 {
		Go(work)
	}
	work()
	Await(func() bool { return int(done.Load()) == n })
}

// Await waits for something that helpers are in the middle of.
func Await(done func() bool) {
	const spin = 500 * time.Microsecond
	if start := time.Now(); !pace.Spin(nil, spin, done) {
		_ = pace.Poll(context.Background(), start, done) // only its context could fail it
	}
}
