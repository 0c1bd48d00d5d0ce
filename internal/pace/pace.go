// Package pace polls for a condition at a rate that keeps both the delay and the processor time small.
package pace

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// A pause is this fraction of the time waited so far, so it adds little to any wait.
	fraction = 32
	maxPause = 4 * time.Millisecond
	// Go's timers are late by up to a millisecond in an idle process. A shorter pause blocks a thread.
	timerStep  = time.Millisecond
	maxNappers = 64
)

var spinners, nappers atomic.Int32

var maxSpinners = int32(max(1, runtime.GOMAXPROCS(0)/2))

// Spin calls done without pause for up to d, or until stop is closed. It reports whether done returned
// true. It gives up after one try if half of the processors are spinning already.
func Spin(stop <-chan struct{}, d time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	defer spinners.Add(-1)
	if spinners.Add(1) > maxSpinners {
		return false
	}
	for start := time.Now(); time.Since(start) < d; {
		select {
		case <-stop:
			return false
		default:
		}
		if done() {
			return true
		}
	}
	return false
}

// Poll calls done until it returns true or ctx ends, with pauses that grow with the time since start.
func Poll(ctx context.Context, start time.Time, done func() bool) error {
	for !done() {
		if err := Pause(ctx, time.Since(start)); err != nil {
			return err
		}
	}
	return nil
}

// Pause sleeps for the time that suits a wait which has lasted so long.
func Pause(ctx context.Context, waited time.Duration) error {
	d := min(max(waited/fraction, time.Microsecond), maxPause)
	if d < timerStep {
		napped := nappers.Add(1) <= maxNappers
		if napped {
			nap(d)
		}
		if nappers.Add(-1); napped {
			return ctx.Err()
		}
		d = timerStep
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}
