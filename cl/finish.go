package cl

import (
	"context"

	"github.com/gocl/gocl/cl/raw"
)

// isIdle reports whether all that the driver was given is known to have ended.
func (q *queue) isIdle() bool {
	return q.completed.Load() == q.submitted.Load() && !q.exposed.Load()
}

// mayBlock reports whether an enqueue could now take as long as a kernel.
func (q *queue) mayBlock() bool {
	limit := q.core.quirks.Backlog
	return q.core.stalls.Load() > 0 || limit > 0 && q.submitted.Load()-q.completed.Load() > limit
}

func waitCommand() command {
	return command{name: "wait", run: markerStep, followsAll: true, isWait: true}
}

// finish waits for the queue's earlier commands, and for m to be ready if it is not nil. It reports
// their failure.
func (q *queue) finish(ctx context.Context, m *memory) error {
	forgotten := q.holding.forgotten()
	c := waitCommand()
	if m != nil && m.unready.Load() {
		m.retain()
		c.use(m)
	}
	if q.isBusy() || len(c.unready) > 0 {
		if err := q.await(ctx, new(c)); err != nil {
			return err
		}
	}
	if err := q.core.lostError(); err != nil {
		return err
	}
	return q.holding.reportSince(forgotten)
}

// done is [Queue.Done].
func (q *queue) done() <-chan struct{} {
	if !q.gate.acquire() {
		return q.drained
	}
	c, done := waitCommand(), make(chan struct{})
	e := q.newEvent(c.name)
	c.event = e
	_ = q.submit(&c) // the event has the error
	go func() {
		defer close(done)
		defer q.gate.release()
		defer e.close()
		if e.wait(context.Background()) != nil {
			_ = q.awaitDriver(context.Background()) // the marker was refused, or the context reports a lost device
		}
	}()
	return done
}

// await submits a command of a blocking call, and waits for it.
func (q *queue) await(ctx context.Context, c *command) error {
	e := q.newEvent(c.name)
	defer e.close()
	c.event = e
	if err := q.submit(c); err != nil {
		return err
	}
	return e.wait(ctx)
}

// awaitDriver waits for the commands that the driver has, whatever is still held.
func (q *queue) awaitDriver(ctx context.Context) error {
	if q.isIdle() {
		return nil
	}
	err := q.awaitStep(ctx, new(waitCommand()))
	if err != nil && ctx.Err() == nil {
		_ = raw.Finish(q.handle) // without a marker, this is the only way to wait
	}
	return err
}

// awaitStep is await for a command that goes ahead of those that are held.
func (q *queue) awaitStep(ctx context.Context, c *command) error {
	e := q.newEvent(c.name)
	defer e.close()
	c.event = e
	e.started(q.enqueue(c))
	return e.wait(ctx)
}

// isBusy reports whether the queue may have work, here or in the driver.
func (q *queue) isBusy() bool { return q.holding.count.Load() > 0 || !q.isIdle() }
