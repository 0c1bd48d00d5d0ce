package cl

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// An Event is the outcome of a command. It is safe for concurrent use, and needs no Close.
type Event struct {
	c   *Context
	rec *event
}

func wrapEvent(c *Context, rec *event) *Event {
	e := &Event{c, rec}
	runtime.AddCleanup(e, func(rec *event) { rec.close() }, rec)
	return e
}

// with runs f while the event's handle is valid. If the context has been closed it has drained, so the
// event is ended instead.
func (e *Event) with(f func(*event)) *event {
	rec := orZero(e).rec
	switch {
	case rec == nil:
		rec = new(event)
		rec.end(errNil("event"))
	case rec.acquire():
		defer rec.release()
		f(rec)
	default:
		rec.end(rec.core.lostError())
	}
	keepAlive(e)
	return rec
}

// Wait waits for the command to end, and returns its error.
func (e *Event) Wait(ctx context.Context) error {
	err := live(ctx)
	if err == nil {
		rec := e.with(func(rec *event) { err = rec.wait(ctx) })
		if rec.state.Load() == ended {
			return rec.outcome()
		}
	}
	return fail("wait for "+orZero(orZero(e).rec).name, err)
}

// WaitAll waits for all the events, which may be of different contexts, and returns the first error
// among them. It returns sooner only if ctx ends.
func WaitAll(ctx context.Context, events ...*Event) error {
	if err := live(ctx); err != nil {
		return fail("wait for events", err)
	}
	for _, e := range slices.Backward(events) { // the last is likely to end last, so that only it is slept for
		if err := e.Wait(ctx); err != nil && ctx.Err() != nil {
			return err
		}
	}
	var firstErr error
	for _, e := range events { // only now that none is held does a failure count as reported
		firstErr = cmp.Or(firstErr, e.Err())
	}
	return firstErr
}

// Done returns a channel that is closed when the command has ended, well or not.
func (e *Event) Done() <-chan struct{} {
	return e.with(func(rec *event) {
		if !rec.poll() {
			rec.whenEnded(nil)
		}
	}).channel(ended)
}

// Err returns the command's error. It is nil while the command has not ended.
func (e *Event) Err() error { return e.with(func(rec *event) { rec.poll() }).outcome() }

// outcome returns the error of an ended event for the user, who has then been told of it.
func (e *event) outcome() error {
	err := e.failure()
	if err != nil && e.q != nil {
		e.q.holding.report(e)
	}
	return fail("wait for "+e.name, err)
}

// OnComplete runs f on a goroutine of its own when the command has ended, with the command's error.
// The event need not be kept.
func (e *Event) OnComplete(f func(error)) {
	if f == nil {
		return
	}
	added := false
	call := func(rec *event) { rec.whenEnded(func() { go f(rec.outcome()) }) }
	if rec := e.with(func(rec *event) { call(rec); added = true }); !added {
		call(rec)
	}
}

// A Status is the progress of a command.
type Status int

// The statuses, in the order that a command has them.
const (
	Queued Status = iota
	Submitted
	Running
	Complete
	Failed
)

func (s Status) String() string {
	if s < Queued || s > Failed {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return [...]string{"queued", "submitted", "running", "complete", "failed"}[s]
}

// Status returns the command's progress.
func (e *Event) Status() Status {
	status := Queued
	rec := e.with(func(rec *event) {
		if !rec.poll() && !rec.isHeld() {
			if s, err := rec.status(); err == nil {
				status = min(Status(raw.QUEUED-max(s, 0)), Running)
			}
		}
	})
	switch {
	case rec.state.Load() != ended:
		return status
	case rec.err != nil:
		return Failed
	}
	return Complete
}

// A Profile holds the moments at which a command changed its status, on the device's clock.
type Profile struct{ Queued, Submitted, Start, End time.Duration }

// Duration returns the time that the command ran for.
func (p Profile) Duration() time.Duration { return p.End - p.Start }

// Profile returns the times of a command that has ended, on a queue made with [Profiling].
func (e *Event) Profile() (Profile, error) {
	var p Profile
	err := errClosed("event's context")
	rec := e.with(func(rec *event) {
		switch {
		case rec.q != nil && rec.q.options&Profiling == 0:
			err = fmt.Errorf("the queue was made without the Profiling option: %w", raw.PROFILING_INFO_NOT_AVAILABLE)
		case !rec.poll():
			err = fmt.Errorf("the command has not ended: %w", raw.PROFILING_INFO_NOT_AVAILABLE)
		case rec.handle == 0:
			err = raw.PROFILING_INFO_NOT_AVAILABLE
		default:
			p, err = rec.profile()
		}
	})
	if cause := rec.failure(); cause != nil {
		p, err = Profile{}, cause
	}
	return p, fail("profile "+rec.name, err)
}

func (e *event) profile() (p Profile, err error) {
	for i, t := range []*time.Duration{&p.Queued, &p.Submitted, &p.Start, &p.End} {
		*t, err = query.Value[time.Duration](query.Of(raw.GetEventProfilingInfo, e.handle, raw.PROFILING_COMMAND_QUEUED+raw.ProfilingInfo(i)))
		if err != nil {
			return Profile{}, err
		}
	}
	return p, nil
}

// Raw returns a handle that is valid while the Event is reachable and its context is open. If the driver
// does not have the command, yet or any more, that is a user event which gocl sets when the command ends.
func (e *Event) Raw() (handle raw.Event, err error) {
	err = errClosed("event's context")
	if orZero(e).rec == nil {
		err = errNil("event")
	}
	e.with(func(rec *event) { handle, err = rec.export() })
	return handle, fail("get event's handle", err)
}

func (e *event) export() (raw.Event, error) {
	if (e.foreign || !e.isHeld() && e.handle != 0) && e.driver.acquire() {
		if e.exported.Swap(true) {
			e.driver.release()
		}
		return e.handle, nil
	}
	if e.exported.Load() {
		return e.handle, nil
	}
	e.exportOnce.Do(func() {
		if e.standIn, e.exportErr = raw.CreateUserEvent(e.core.handle); e.exportErr == nil {
			e.retain()
			e.whenEnded(func() {
				defer e.release()
				status := raw.SUCCESS
				if e.err != nil {
					status = raw.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
				}
				_ = raw.SetUserEventStatus(e.standIn, int32(status))
			})
		}
	})
	return e.standIn, e.exportErr
}

func (e *Event) String() string {
	return fmt.Sprintf("%s (%v)", orZero(orZero(e).rec).name, e.Status())
}
