//go:build linux || darwin

// Package signals keeps Go's signal handlers in place across driver calls.
//
// Drivers built on LLVM install crash handlers of their own. With those in place a nil dereference
// kills the process in spite of recover, and os/signal misses signals.
package signals

import (
	"sync"
	"syscall"
)

const (
	standardSignals = 32
	lastBuiltin     = 1 // SIG_DFL is 0 and SIG_IGN is 1
)

var (
	mu     sync.Mutex
	active int
	saved  [standardSignals]action
)

// Guard notes the process's signal handlers. The function that it returns puts back those that a
// driver has replaced since. Guards may overlap.
func Guard() (restore func()) {
	mu.Lock()
	defer mu.Unlock()
	if active++; active == 1 { // otherwise a driver's handlers may be in place at this moment
		for sig := 1; sig < standardSignals; sig++ {
			sigaction(sig, nil, &saved[sig])
		}
	}
	return end
}

func end() {
	mu.Lock()
	defer mu.Unlock()
	active--
	goHandler := saved[syscall.SIGSEGV].handler
	for sig := 1; sig < standardSignals; sig++ {
		var now action
		sigaction(sig, nil, &now)
		switch {
		case now.handler == saved[sig].handler:
		case now.handler <= lastBuiltin || now.handler == goHandler:
			saved[sig] = now // the program's own doing, through os/signal
		case sig == int(syscall.SIGFPE):
			// CPU drivers need theirs to survive a kernel's division by zero. Go tests for a zero
			// divisor itself, and asks only that a handler runs on the alternate stack.
			now.flags |= onStack
			sigaction(sig, &now, nil)
		default:
			sigaction(sig, &saved[sig], nil)
		}
	}
}
