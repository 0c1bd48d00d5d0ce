package cl

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocl/gocl/cl/raw"
)

// The states of an event. One that the driver never runs goes straight from held to ended.
const (
	held int32 = iota
	running
	ended
)

// An event is the inner record of an Event, or of a command that gocl itself waits for.
type event struct {
	resource
	core    *core
	q       *queue // nil for user events and adopted ones
	name    string
	foreign bool // adopted
	state   atomic.Int32

	// These are set before the event leaves the held state.
	handle   raw.Event
	covers   uint64 // so many of the queue's commands have ended when this one has
	enqueued time.Time
	// driver is the lifetime of the handle. Drivers slow down as events pile up, so it ends with the command
	// unless something may still ask for the handle.
	driver resource
	// err is set before the event ends.
	err error

	blocked atomic.Bool // a thread waits for it in the driver

	mu         sync.Mutex
	reached    [ended + 1]chan struct{}
	dependants []*heldCommand
	hooks      []func()
	watched    bool // its end is to be noticed without a wait

	exported   atomic.Bool // it has a use of driver for as long as it lives
	exportOnce sync.Once
	standIn    raw.Event
	exportErr  error
}

func (c *core) newEvent(name string) *event {
	e := &event{core: c, name: name}
	e.driver.free = e.releaseHandle
	e.free = e.releaseAll
	return e
}

func (e *event) releaseHandle() {
	if e.handle != 0 {
		_ = raw.ReleaseEvent(e.handle)
	}
}

func (e *event) releaseAll() {
	if e.standIn != 0 {
		_ = raw.ReleaseEvent(e.standIn)
	}
	if e.driver.close(); e.exported.Load() {
		e.driver.release()
	}
}

func (q *queue) newEvent(name string) *event {
	e := q.core.newEvent(name)
	e.q = q
	return e
}

func (e *event) isHeld() bool { return e.state.Load() == held }

// failure returns the error of an event that has ended.
func (e *event) failure() error {
	if e.state.Load() != ended {
		return nil
	}
	return e.err
}

var closedChannel = func() chan struct{} {
	ch := make(chan struct{})
	close(ch)
	return ch
}()

// channel returns one that is closed when the event has reached a state, or passed it.
func (e *event) channel(state int32) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.state.Load() >= state {
		return closedChannel
	}
	if e.reached[state] == nil {
		e.reached[state] = make(chan struct{})
	}
	return e.reached[state]
}

// whenStarted opens a gate of c once the event is no longer held.
func (e *event) whenStarted(c *heldCommand) {
	e.mu.Lock()
	wait := e.isHeld()
	if wait {
		e.dependants = append(e.dependants, c)
	}
	e.mu.Unlock()
	if !wait {
		c.open(e.failure())
	}
}

// whenEnded makes sure that the event's end is noticed, and then runs the hook, if it is not nil. The
// hook must not block. The caller has a use of the event, unless that has ended.
func (e *event) whenEnded(hook func()) {
	e.mu.Lock()
	state, watch := e.state.Load(), !e.watched
	if e.watched = true; state != ended && hook != nil {
		e.hooks = append(e.hooks, hook)
	}
	e.mu.Unlock()
	switch {
	case state == ended && hook != nil:
		hook()
	case state == running && watch:
		e.q.watch(e)
	}
}

// started records the result of enqueueing the event's command.
func (e *event) started(err error) {
	if err != nil {
		e.end(err)
	} else {
		e.advance(running, nil)
	}
}

// end reports whether this call was the one that ended the event.
func (e *event) end(err error) bool { return e.advance(ended, err) }

func (e *event) advance(to int32, err error) bool {
	e.mu.Lock()
	from := e.state.Load()
	if from >= to {
		e.mu.Unlock()
		return false
	}
	var hooks []func()
	if to == ended {
		e.err, hooks, e.hooks = err, e.hooks, nil
		if err == nil && e.q != nil {
			raise(&e.q.completed, e.covers)
		}
	}
	e.state.Store(to)
	for _, ch := range e.reached[from+1 : to+1] {
		if ch != nil {
			close(ch)
		}
	}
	dependants, watch := e.dependants, e.watched && to == running
	e.dependants = nil
	e.mu.Unlock()

	if watch {
		e.q.watch(e)
	}
	for _, c := range dependants {
		c.open(err)
	}
	for _, hook := range hooks {
		hook()
	}
	if to == ended && e.q != nil && e.q.options&Profiling == 0 && e.q.track == nil {
		e.driver.close()
	}
	return true
}
