package cl

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Drivers hang, or report success, when a command waits for a user event that fails. So none is ever
// given such a command: it is held here until each event that it waits for has ended or is the
// driver's, and so are the commands that must follow it.

// holding is a queue's held commands, and the failure of one that has not been reported yet.
type holding struct {
	count  atomic.Int32
	failed atomic.Pointer[queueFailure] // set before count goes down
	latest atomic.Pointer[queueFailure] // set before failed, and never cleared

	mu      sync.Mutex // never held during a driver call
	barrier *event     // the last held command that all later ones must follow
	// What the next wait has to follow, and the next other command that follows all. They differ since only
	// a wait outlasts everything before it when something fails.
	beforeWait, beforeAll frontier
	ready                 []*heldCommand
	running               bool
}

// A frontier is the held commands that no other in it follows.
type frontier map[*event]struct{}

func (f *frontier) add(e *event) {
	if *f == nil {
		*f = frontier{}
	}
	(*f)[e] = struct{}{}
}

// take empties the frontier, for a command that will stand for all of it.
func (f *frontier) take() []*event {
	events := slices.Collect(maps.Keys(*f))
	*f = nil
	return events
}

type queueFailure struct {
	err     error
	last    *event // the one whose Wait reports this too, if any
	barrier bool   // all later commands depend on it
}

type heldCommand struct {
	*command
	q       *queue
	follows []*event // the held commands that the queue's order puts first
	gates   atomic.Int32
	fired   atomic.Bool
}

// isClear reports whether a command with no dependencies can go straight to the driver.
func (q *queue) isClear() bool {
	return q.holding.count.Load() == 0 && q.holding.failed.Load() == nil && q.core.lost.Load() == nil
}

// hold takes the command if it cannot be enqueued now. Otherwise it returns why it cannot run, if so.
func (q *queue) hold(c *command) (held bool, err error) {
	mustHold := c.host != nil || c.isWait && q.mayBlock() || slices.ContainsFunc(c.after, (*event).isHeld)
	if err := c.refusal(q.core); err != nil || !mustHold && q.isClear() {
		return false, err
	}
	h, ordered := &q.holding, q.inOrder() || c.followsAll
	hc := &heldCommand{command: c, q: q}

	h.mu.Lock()
	if f := h.failed.Load(); f != nil && (ordered || f.barrier) && !c.isWait {
		h.mu.Unlock()
		return false, dependencyError(f.err)
	}
	switch {
	case c.isWait:
		hc.follows = h.beforeWait.take()
	case c.followsAll && !q.inOrder():
		hc.follows = h.beforeAll.take()
	case h.barrier != nil:
		hc.follows = []*event{h.barrier}
	}
	if !mustHold && len(hc.follows) == 0 {
		h.mu.Unlock()
		return false, nil
	}
	if c.event == nil {
		c.event = q.newEvent(c.name)
		defer c.event.close()
	}
	c.event.retain()
	q.gate.retain()
	c.uses = append(c.uses, &c.event.resource, &q.gate)
	if h.beforeWait.add(c.event); !c.isWait {
		if !q.inOrder() {
			h.beforeAll.add(c.event)
		}
		h.count.Add(1)
		if q.inOrder() || c.precedesAll {
			h.barrier = c.event
		}
	}
	h.mu.Unlock()

	gates := slices.Concat(c.after, hc.follows)
	hc.gates.Store(int32(len(gates)) + 1)
	for _, e := range gates {
		e.whenStarted(hc)
	}
	hc.open(nil)
	return true, nil
}

// open is called once for each gate, with its failure if it has one.
func (c *heldCommand) open(failure error) {
	if c.gates.Add(-1) > 0 && (failure == nil || c.isWait) || c.fired.Swap(true) {
		return
	}
	h := &c.q.holding
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ready = append(h.ready, c); !h.running {
		h.running = true
		go h.run()
	}
}

func (h *holding) run() {
	for {
		h.mu.Lock()
		ready := h.ready
		h.ready, h.running = nil, len(ready) > 0
		h.mu.Unlock()
		if len(ready) == 0 {
			return
		}
		for _, c := range ready {
			c.proceed()
		}
	}
}

func (c *heldCommand) proceed() {
	err := c.refusal(c.q.core)
	for _, e := range c.follows {
		if cause := e.failure(); err == nil && cause != nil && !c.isWait {
			err = dependencyError(cause)
		}
	}
	switch {
	case err != nil:
		c.leave(err)
	case c.host != nil:
		go func() { c.leave(c.runOnHost()) }()
	default:
		c.leave(c.q.enqueue(c.command))
	}
}

func (c *heldCommand) runOnHost() error {
	before := &command{name: c.name, run: markerStep, after: c.after, unready: c.unready}
	if err := c.q.awaitStep(context.Background(), before); err != nil {
		return err
	}
	return c.host()
}

// leave ends the holding of a command that the driver now has, that has run, or that has failed.
func (c *heldCommand) leave(err error) {
	h := &c.q.holding
	h.mu.Lock()
	if delete(h.beforeWait, c.event); !c.isWait {
		if err != nil {
			f := &queueFailure{err, c.event, c.precedesAll}
			if earlier := h.failed.Load(); earlier != nil && !c.q.inOrder() {
				f.last, f.barrier = nil, f.barrier || earlier.barrier // no one event stands for them all
			}
			h.latest.Store(f)
			h.failed.Store(f)
		}
		delete(h.beforeAll, c.event)
		if h.barrier == c.event {
			h.barrier = nil
		}
		h.count.Add(-1)
	}
	h.mu.Unlock()
	if c.host != nil {
		c.event.end(err)
	} else {
		c.event.started(err)
	}
	c.releaseUses()
}

// report forgets the queue's failure if the caller's wait covered all of it. A wait for one event passes
// that event.
func (h *holding) report(e *event) {
	if h.failed.Load() == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if f := h.failed.Load(); f != nil && h.count.Load() == 0 && (e == nil || e == f.last) {
		h.failed.Store(nil)
	}
}

// forgotten returns the latest failure, if it no longer concerns a wait that starts now.
func (h *holding) forgotten() *queueFailure {
	if f := h.latest.Load(); h.failed.Load() == nil {
		return f
	}
	return nil
}

// reportSince ends a wait for the whole queue, which got forgotten at its start. It returns a failure
// that came after that one, even if another wait has reported it meanwhile.
func (h *holding) reportSince(forgotten *queueFailure) error {
	h.report(nil)
	if f := h.latest.Load(); f != forgotten {
		return f.err
	}
	return nil
}
