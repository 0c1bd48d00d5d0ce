package cl

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/trace"
)

// A Queue runs commands on one device. It is safe for concurrent use. Commands start without a flush
// or a wait.
//
// A command fails if an event that it waits for does. On an in-order queue, or if it is a barrier, so do
// the commands after it, and new ones are refused until the failure has been reported: by Finish, by a
// blocking transfer, or by the event of the last of those commands. The queue then works again.
type Queue struct {
	c   *Context
	rec *queue
}

// A QueueOption configures [Context.NewQueue].
type QueueOption uint64

const (
	// OutOfOrder lets commands run in any order that their events allow.
	OutOfOrder QueueOption = raw.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	// Profiling records the times of commands, for [Event.Profile].
	Profiling QueueOption = raw.QUEUE_PROFILING_ENABLE
)

// A queue is the inner record of a Queue. Its resource is the lifetime of the handle, and its gate is
// that of taking commands: when the gate is closed and unused, the queue drains and closes.
type queue struct {
	resource
	gate    resource
	drained chan struct{}

	core    *core
	device  *Device
	handle  raw.CommandQueue
	options QueueOption
	track   *trace.Track

	// The first `completed` of the `submitted` commands are known to have ended.
	submitted, completed atomic.Uint64
	// exposed says that other code has the handle, and may have enqueued anything.
	exposed atomic.Bool
	spins   spinRecord
	hooks   sync.WaitGroup

	holding holding
	watcher watcher
}

func (q *queue) inOrder() bool { return q.options&OutOfOrder == 0 }

// NewQueue makes a queue on one of the context's devices. It is in order unless an option says otherwise.
func (c *Context) NewQueue(d *Device, opts ...QueueOption) (*Queue, error) {
	q, err := c.newQueue(d, union(opts), "queue")
	return q, fail("create queue", err)
}

func (c *Context) newQueue(d *Device, options QueueOption, owned string) (*Queue, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer c.leave()
	if err := checkMember(d, c.core.devices, "context"); err != nil {
		return nil, err
	}
	if options&^(OutOfOrder|Profiling) != 0 {
		return nil, fmt.Errorf("unknown option %#x", uint64(options))
	}
	if !WithQueues(options &^ Profiling)(d) {
		return nil, unsupported(d, "out-of-order queues")
	}
	properties := raw.CommandQueueProperties(options)
	if c.core.tracer != nil {
		properties |= raw.QUEUE_PROFILING_ENABLE
	}
	// The call that replaces this one in OpenCL 2.0 is missing from older libraries; this one is in all.
	handle, err := raw.CreateCommandQueue(c.core.handle, d.id, properties)
	if err != nil {
		return nil, c.core.check(d, err)
	}
	return c.wrapQueue(handle, d, options, owned, c.core.tracer != nil)
}

// AdoptQueue wraps a queue of this context that another library made.
func (c *Context) AdoptQueue(handle raw.CommandQueue) (*Queue, error) {
	return adoptHandle(c, "queue", handle, raw.GetCommandQueueInfo, raw.QUEUE_CONTEXT, func() (*Queue, error) {
		id, err := query.Value[raw.DeviceID](query.Of(raw.GetCommandQueueInfo, handle, raw.QUEUE_DEVICE))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(c.core.devices, func(d *Device) bool { return d.id == id })
		if i < 0 { // PoCL's contexts list the parent of a sub-device, and the other way round
			part, _ := adoptDevice(id)
			if i = slices.IndexFunc(c.core.devices, func(d *Device) bool { return d.isPartOf(id) || part.isPartOf(d.id) }); i < 0 {
				return nil, raw.INVALID_DEVICE
			}
		}
		options, err := query.Value[QueueOption](query.Of(raw.GetCommandQueueInfo, handle, raw.QUEUE_PROPERTIES))
		if err != nil {
			return nil, err
		}
		if options&raw.QUEUE_ON_DEVICE != 0 {
			return nil, fmt.Errorf("%w: the queue is on the device", ErrUnsupported)
		}
		if err := raw.RetainCommandQueue(handle); err != nil {
			return nil, err
		}
		q, err := c.wrapQueue(handle, c.core.devices[i], options, "queue", c.core.tracer != nil && options&Profiling != 0)
		q.Raw()
		return q, err
	})
}

func (c *Context) wrapQueue(handle raw.CommandQueue, d *Device, options QueueOption, owned string, traced bool) (*Queue, error) {
	core := c.core
	rec := &queue{core: core, device: d, handle: handle, options: options, drained: make(chan struct{})}
	rec.free = func() { _ = raw.ReleaseCommandQueue(handle) }
	rec.gate.free = func() { go rec.drain() }
	rec.gate.owned = owned
	if traced {
		rec.track = core.tracer.Track(fmt.Sprintf("queue %d on %s", newID(), d.Name()))
	}
	if err := core.own(&rec.resource); err != nil {
		return nil, err
	}
	if !core.addQueue(rec) {
		rec.close()
		return nil, errClosed("context")
	}
	q := &Queue{c, rec}
	runtime.AddCleanup(q, core.abandon, &rec.gate)
	return q, nil
}

func (q *queue) drain() {
	_ = q.awaitDriver(context.Background()) // the context reports a lost device
	q.hooks.Wait()
	q.close()
	q.core.removeQueue(q)
	close(q.drained)
}

// enter starts a use of the queue's gate, which leave ends.
func (q *Queue) enter() error {
	switch {
	case q == nil || q.rec == nil:
		return errNil("queue")
	case !q.rec.gate.acquire():
		return errClosed("queue")
	}
	return nil
}

func (q *Queue) leave() {
	q.rec.gate.release()
	keepAlive(q)
}

// Finish waits for all the commands that were enqueued before it, and reports if one of them failed.
func (q *Queue) Finish(ctx context.Context) error {
	err := live(ctx)
	if err == nil {
		err = q.enter()
	}
	if err == nil {
		defer q.leave()
		err = q.rec.finish(ctx, nil)
	}
	return fail("finish queue", err)
}

// Done returns a channel that is closed when the commands enqueued so far have ended, well or not. Unlike
// Finish it works on a closed queue, and leaves a failure to be reported.
func (q *Queue) Done() <-chan struct{} {
	if orZero(q).rec == nil {
		return closedChannel
	}
	defer keepAlive(q)
	return q.rec.done()
}

// Marker returns an event that completes after the given events or, with none, after all the queue's
// earlier commands.
func (q *Queue) Marker(after ...*Event) (*Event, error) {
	return q.start(&command{name: "marker", run: markerStep, followsAll: len(after) == 0}, after)
}

// Barrier is like Marker, and also keeps the later commands of an out-of-order queue from starting
// before its event completes.
func (q *Queue) Barrier(after ...*Event) (*Event, error) {
	return q.start(&command{name: "barrier", run: barrierStep, followsAll: len(after) == 0, precedesAll: true}, after)
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return orZero(q).c }

// Device returns the queue's device.
func (q *Queue) Device() *Device { return orZero(orZero(q).rec).device }

// Options returns the options that the queue was made with.
func (q *Queue) Options() QueueOption { return orZero(orZero(q).rec).options }

// Raw returns a handle that is valid until q is closed or collected, or 0 if it is closed. Blocking calls then also wait for what others
// enqueue on it. Their commands can overtake those of gocl that are still held: see docs/events.md.
func (q *Queue) Raw() raw.CommandQueue {
	if q.Closed() {
		return 0
	}
	q.rec.exposed.Store(true)
	return q.rec.handle
}

// Close refuses further commands. It does not wait for the earlier ones, which still run: see [Queue.Done].
func (q *Queue) Close() error {
	if !q.Closed() {
		q.rec.gate.close()
		keepAlive(q)
	}
	return nil
}

// Closed reports whether the queue or its context has been closed.
func (q *Queue) Closed() bool { return orZero(q).rec == nil || q.rec.gate.isClosed() }

func (q *Queue) String() string {
	kind := "queue"
	if q.Options()&OutOfOrder != 0 {
		kind = "out-of-order queue"
	}
	return describe(kind+" on "+q.Device().Name(), q.Closed())
}
