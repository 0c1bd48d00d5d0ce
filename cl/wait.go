package cl

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/pace"
)

const (
	// longSpin suits a GPU: past it, the delay of a sleep is a small part of the wait.
	longSpin = time.Millisecond
	// shortSpin is for drivers that sleep well, and whose kernels may need this very core.
	shortSpin = 50 * time.Microsecond
	maxSkips  = 63
)

// maxBlocked bounds the threads that wait inside drivers, where some spin. Further waits poll.
var maxBlocked = int32(4 + 2*runtime.NumCPU())

var blockedThreads atomic.Int32

// statusCells holds room for an answer, which has to be on the heap.
var statusCells = sync.Pool{New: func() any { return new(int32) }}

func statusOf(handle raw.Event) (int32, error) {
	cell, _ := statusCells.Get().(*int32)
	defer statusCells.Put(cell)
	err := raw.GetEventInfo(handle, raw.EVENT_COMMAND_EXECUTION_STATUS, 4, pointerTo(cell), nil)
	return *cell, err
}

func (e *event) status() (int32, error) {
	if !e.driver.acquire() {
		return raw.COMPLETE, nil // it has ended, so the answer changes nothing
	}
	defer e.driver.release()
	return statusOf(e.handle)
}

// poll reports whether the event has ended, and asks the driver if need be.
func (e *event) poll() bool {
	if state := e.state.Load(); state == ended || state == held && !e.foreign {
		return state == ended
	}
	status, err := e.status()
	switch {
	case err == nil && status > raw.COMPLETE:
		return false
	case err == nil && status == raw.COMPLETE:
		e.block() // a status alone does not make the command's writes visible
	case err == nil:
		e.conclude(raw.Code(status))
	default:
		e.conclude(err)
	}
	return true
}

// block waits inside the driver.
func (e *event) block() {
	if !e.driver.acquire() {
		return
	}
	defer e.driver.release()
	err := raw.WaitForEvents(1, &e.handle)
	if err != nil {
		if status, _ := e.status(); status < 0 {
			err = raw.Code(status)
		}
	}
	e.conclude(err)
}

// conclude ends the event with what the driver has said of it.
func (e *event) conclude(err error) {
	if err != nil && e.q != nil {
		// It may be the question that failed. Its memory is safe only once the command has ended.
		if e.q.acquire() {
			finishErr := raw.Finish(e.q.handle)
			e.q.release()
			if status, statusErr := e.status(); finishErr == nil && statusErr == nil && status == raw.COMPLETE {
				err = nil
			}
		}
		if err != nil {
			err = e.core.lose(e.q.device, err)
		}
	}
	if err == nil {
		err = e.core.lostError() // some drivers run what follows a failed command
	}
	if e.core.prints.Load() {
		ffi.FlushStdio()
	}
	e.end(err)
}

// wait returns the event's error or that of ctx. The caller has a use of the event.
func (e *event) wait(ctx context.Context) error {
	if e.isHeld() && !e.poll() {
		select {
		case <-e.channel(running):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if e.state.Load() == ended {
		return e.err
	}
	start := time.Now()
	if e.spin(ctx) {
		return e.err
	}
	if err := e.sleep(ctx, start); err != nil {
		return err
	}
	return e.err
}

// spin polls a running event for a moment, and reports whether it has ended.
func (e *event) spin(ctx context.Context) bool {
	record := &e.q.spins
	switch {
	case e.core.quirks.SpinsInWaits:
		return pace.Spin(ctx.Done(), longSpin, e.poll)
	case e.poll():
		return true
	case record.skips.Add(-1) >= 0:
		return false
	case pace.Spin(ctx.Done(), shortSpin, e.poll):
		record.penalty.Store(0)
		record.skips.Store(0)
		return true
	}
	penalty := min(2*record.penalty.Load()+1, maxSkips)
	record.penalty.Store(penalty)
	record.skips.Store(penalty)
	return false
}

// A spinRecord makes a queue's waits spin less and less often while that is in vain.
type spinRecord struct{ skips, penalty atomic.Int32 }

// sleep waits for a running event without keeping a core busy.
func (e *event) sleep(ctx context.Context, start time.Time) error {
	if e.core.quirks.SpinsInWaits || !e.startBlocking(ctx.Done() == nil) {
		return pace.Poll(ctx, start, e.poll)
	}
	if e.state.Load() == ended {
		return nil
	}
	select {
	case <-e.channel(ended):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// startBlocking makes sure that a thread waits for the event in the driver: this one, if inline.
func (e *event) startBlocking(inline bool) bool {
	if blockedThreads.Add(1) > maxBlocked {
		blockedThreads.Add(-1)
		return false
	}
	if e.blocked.Swap(true) {
		blockedThreads.Add(-1)
		return true
	}
	e.retain()
	block := func() {
		defer blockedThreads.Add(-1)
		defer e.release()
		e.block()
	}
	if inline {
		block()
	} else {
		go block()
	}
	return true
}
