package cl

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// A UserEvent is an event that the program ends itself, to hold back commands until the host is ready.
// It fails if it is dropped, or its context is closed, before it has been set.
type UserEvent struct{ *Event }

var errAlreadySet = fmt.Errorf("it has been set already: %w", raw.INVALID_OPERATION)

// NewUserEvent makes an event that is not set.
func (c *Context) NewUserEvent() (*UserEvent, error) {
	const op = "create user event"
	if err := c.enter(); err != nil {
		return nil, fail(op, err)
	}
	defer c.leave()
	rec := c.core.newEvent("user event")
	gate, err := c.core.newGate(rec)
	if err != nil {
		return nil, fail(op, err)
	}
	u := &UserEvent{wrapEvent(c, rec)}
	runtime.AddCleanup(u, func(gate *resource) {
		if !rec.core.closing.Load() { // from then on it could not be set, and the gate gives the cause
			rec.end(errors.New("a user event was dropped before it was set"))
		}
		gate.close()
	}, gate)
	return u, nil
}

// newGate gives the context an event that no queue will end, and that closing must therefore fail.
func (c *core) newGate(e *event) (*resource, error) {
	e.retain()
	gate := &resource{free: func() {
		e.end(errClosed("context"))
		e.release()
	}}
	if err := c.own(&e.resource); err != nil || !c.gates.adopt(gate) {
		gate.close()
		e.close()
		return nil, errClosed("context")
	}
	e.whenEnded(func() { gate.close() })
	return gate, nil
}

// Complete lets the commands that wait for the event run. An event can be set only once.
func (u *UserEvent) Complete() error { return u.set(nil) }

// Fail makes the event, and all the commands that depend on it, fail with err.
func (u *UserEvent) Fail(err error) error {
	if err == nil {
		return fail("set user event", errNil("error"))
	}
	return u.set(err)
}

func (u *UserEvent) set(outcome error) error {
	const op = "set user event"
	defer keepAlive(u)
	switch rec := orZero(orZero(u).Event).rec; {
	case rec == nil || rec.q != nil || rec.foreign:
		return fail(op, errors.New("it was not made by NewUserEvent"))
	case rec.core.closing.Load():
		return fail(op, errClosed("context"))
	case !rec.end(outcome):
		return fail(op, errAlreadySet)
	}
	return nil
}

// AdoptEvent wraps an event of this context that another library made. Commands that wait for it
// reach the driver once it has completed.
func (c *Context) AdoptEvent(handle raw.Event) (*Event, error) {
	return adoptHandle(c, "event", handle, raw.GetEventInfo, raw.EVENT_CONTEXT, func() (*Event, error) {
		q, err := query.Value[raw.CommandQueue](query.Of(raw.GetEventInfo, handle, raw.EVENT_COMMAND_QUEUE))
		if err == nil && q != 0 {
			err = raw.Flush(q)
		}
		if err == nil {
			err = raw.RetainEvent(handle)
		}
		if err != nil {
			return nil, err
		}
		rec := c.core.newEvent("adopted event")
		rec.handle, rec.foreign = handle, true
		rec.retain()
		if _, err := c.core.newGate(rec); err != nil {
			rec.release()
			return nil, err
		}
		c.core.sweeper.add(rec)
		return wrapEvent(c, rec), nil
	})
}
