package cl

import (
	"fmt"
	"runtime"
	"time"

	"github.com/gocl/gocl/cl/raw"
)

// A waitList is the events that the driver is to wait for.
type waitList []raw.Event

func (w waitList) len() uint32 { return uint32(len(w)) }

// A step gives the driver one command. out is nil if no event is wanted.
type step func(q raw.CommandQueue, after waitList, out *raw.Event) error

func markerStep(q raw.CommandQueue, after waitList, out *raw.Event) error {
	return raw.EnqueueMarkerWithWaitList(q, after.len(), first(after), out)
}

func barrierStep(q raw.CommandQueue, after waitList, out *raw.Event) error {
	return raw.EnqueueBarrierWithWaitList(q, after.len(), first(after), out)
}

// sequence makes one step of several, each of which waits for the one before. That takes an event for
// each, unless the queue is known to be in order.
func sequence(inOrder bool, steps ...step) step {
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		for i, s := range steps {
			var link *raw.Event
			if i == len(steps)-1 {
				link = out
			} else if !inOrder {
				link = new(raw.Event)
			}
			if err := s(q, after, link); err != nil {
				if i > 0 { // the command counts as never started, so nothing of it may be left running
					_ = raw.Finish(q)
				}
				return err
			}
			if after = nil; link != nil && link != out {
				after = waitList{*link}
				defer raw.ReleaseEvent(*link)
			}
		}
		return nil
	}
}

// A command is work for a queue. Every kind takes the same path: submit, perhaps hold, and enqueue.
type command struct {
	name  string // for errors and traces
	bytes int    // moved, for traces
	run   step
	// host, if set, is run on a goroutine in place of run, once all that comes before it has ended.
	host func() error

	uses    []*resource // released when the driver has the command, which then keeps them itself
	unready []*memory   // those of uses that may not have been zeroed yet
	after   []*event
	event   *event // nil if none is wanted
	onEnd   func() // runs when the command has ended, or turns out never to start

	followsAll, precedesAll bool // matter on an out-of-order queue
	// isWait marks the marker of a blocking call. It runs even after a failure, and holds nothing up.
	isWait bool
}

// use adds memory that the caller has acquired.
func (c *command) use(m *memory) {
	c.uses = append(c.uses, &m.resource)
	if m.unready.Load() {
		c.unready = append(c.unready, m)
	}
}

// pin keeps host memory alive and in place until the command has ended.
func (c *command) pin(host []byte) {
	pinner := new(runtime.Pinner)
	pinner.Pin(&host[0])
	c.onEnd = pinner.Unpin
}

func (c *command) releaseUses() {
	for _, r := range c.uses {
		r.release()
	}
	c.forgetUses()
}

func (c *command) forgetUses() {
	clear(c.uses)
	clear(c.unready)
	c.uses, c.unready = c.uses[:0], c.unready[:0]
}

// discard cleans up after a command that was refused.
func (c *command) discard() {
	c.releaseUses()
	if c.onEnd != nil {
		c.onEnd()
	}
}

// start submits a command for the user, and returns its event. Whatever happens, it takes over c.uses.
func (q *Queue) start(c *command, after []*Event) (*Event, error) {
	if err := q.enter(); err != nil {
		c.discard()
		return nil, fail(c.name, err)
	}
	defer q.leave()
	return q.submit(c, after, true)
}

// command starts a command on objects, which build passes to use. It is a marker unless build gives it
// a step.
func (q *Queue) command(name string, after []*Event, build func(c *command, use func(*object, objectKind) error) error) (*Event, error) {
	if err := q.enter(); err != nil {
		return nil, fail(name, err)
	}
	defer q.leave()
	c := &command{name: name, run: markerStep}
	err := build(c, func(o *object, kind objectKind) error {
		err := o.acquire(kind, q.rec.core)
		if err == nil {
			c.use(o.mem)
		}
		return err
	})
	if err != nil {
		c.discard()
		return nil, fail(name, err)
	}
	return q.submit(c, after, true)
}

// submit is start for a caller that has entered the queue.
func (q *Queue) submit(c *command, after []*Event, wantEvent bool) (*Event, error) {
	rec := q.rec
	err := c.waitFor(after, rec.core)
	if err == nil && (wantEvent || c.onEnd != nil || rec.track != nil) {
		c.event = rec.newEvent(c.name)
		if wantEvent {
			err = rec.core.own(&c.event.resource)
		} else {
			defer c.event.close()
		}
	}
	if err != nil {
		c.discard()
		return nil, fail(c.name, err)
	}
	e := c.event
	if err := rec.submit(c); err != nil {
		if e != nil {
			e.close()
		}
		return nil, fail(c.name, err)
	}
	if !wantEvent {
		return nil, nil
	}
	return wrapEvent(q.c, e), nil
}

func (c *command) waitFor(after []*Event, core *core) error {
	for _, e := range after {
		switch {
		case orZero(e).rec == nil:
			return errNil("event to wait for")
		case e.rec.core != core:
			return errForeign("event to wait for")
		case !e.rec.acquire():
			return errClosed("context")
		}
		c.after, c.uses = append(c.after, e.rec), append(c.uses, &e.rec.resource)
		keepAlive(e)
	}
	return nil
}

// submit gives a command to the driver, or holds it until that is safe.
func (q *queue) submit(c *command) error {
	if c.onEnd != nil || q.track != nil && !c.isWait {
		q.addHooks(c)
	}
	held, err := q.hold(c)
	if held {
		return nil
	}
	if err == nil {
		err = q.enqueue(c)
	}
	if c.event != nil {
		c.event.started(err)
	}
	c.releaseUses()
	return err
}

// addHooks arranges what follows the end of a command. A queue drains only when all of that has run.
func (q *queue) addHooks(c *command) {
	e, name, bytes, onEnd := c.event, c.name, c.bytes, c.onEnd
	traced := q.track != nil && c.host == nil && !c.isWait
	q.hooks.Add(1)
	e.whenEnded(func() {
		defer q.hooks.Done()
		if onEnd != nil {
			onEnd()
		}
		if traced && e.err == nil {
			if p, err := e.profile(); err == nil {
				q.track.Span(name, e.enqueued.Add(p.Start-p.Queued), p.Duration(), bytes)
			}
		}
	})
}

// refusal returns the reason why a command cannot run, if one is known by now.
func (c *command) refusal(core *core) error {
	if err := core.lostError(); err != nil {
		return err
	}
	for _, e := range c.after {
		if err := e.failure(); err != nil {
			return dependencyError(err)
		}
	}
	return nil
}

// A failedDependency is the error of a command that did not run because another failed.
type failedDependency struct{ cause error }

func (e failedDependency) Error() string {
	return fmt.Sprintf("work that it depends on failed: %v", e.cause)
}

func (e failedDependency) Unwrap() []error {
	return []error{e.cause, raw.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}
}

// dependencyError keeps the first cause alone, however long the chain.
func dependencyError(cause error) error {
	if _, ok := cause.(failedDependency); ok { //nolint:errorlint // only a direct one repeats the text
		return cause
	}
	return failedDependency{cause}
}

// enqueue gives the driver a command whose dependencies it has, and leaves the handle in c.event.
func (q *queue) enqueue(c *command) error {
	before, isWork := q.submitted.Load(), !c.isWait || len(c.unready) > 0
	var err error
	if isWork {
		err = q.core.retrying(func() error { return q.attempt(c) })
	} else { // reclaiming waits, so a wait must not reclaim
		err = q.attempt(c)
	}
	// A command that failed counts too, since part of it may be in the queue.
	covers := before
	if isWork && q.submitted.Add(1) == before+1 {
		covers++
	}
	if err != nil {
		return q.core.check(q.device, err)
	}
	if c.event != nil && (q.inOrder() || c.followsAll) {
		c.event.covers = covers
	}
	if c.event != nil || !q.core.quirks.SubmitsAtOnce {
		// The command is the driver's now, so this cannot make it fail. A wait flushes again.
		if err := raw.Flush(q.handle); err != nil {
			_ = q.core.check(q.device, err)
		}
	}
	return nil
}

func (q *queue) attempt(c *command) error {
	var after waitList
	var out *raw.Event
	for _, e := range c.after {
		if e.state.Load() == running && e.driver.acquire() {
			defer e.driver.release()
			after = append(after, e.handle)
		}
	}
	if c.event != nil {
		out = &c.event.handle
		if q.track != nil {
			c.event.enqueued = time.Now()
		}
	}
	if len(c.unready) == 0 {
		return c.run(q.handle, after, out)
	}
	return q.attemptAfterZeroing(c, after, out)
}

func (q *queue) attemptAfterZeroing(c *command, after waitList, out *raw.Event) error {
	for _, m := range c.unready {
		zeroing, err := m.prepare(q, q.handle)
		if err != nil {
			return err
		}
		if zeroing != 0 {
			defer raw.ReleaseEvent(zeroing)
			after = append(after, zeroing)
		}
	}
	if c.followsAll && len(after) > 0 { // a marker with a list would wait for that alone
		if err := barrierStep(q.handle, after, nil); err != nil {
			return err
		}
		after = nil
	}
	return c.run(q.handle, after, out)
}
