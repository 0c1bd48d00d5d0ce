package cl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/leaks"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/trace"
)

// A core is the inner record of a Context. Its children are all that the context made.
type core struct {
	resource
	id      uintptr
	handle  raw.Context
	devices []*Device
	quirks  quirks.Driver
	user    weak.Pointer[Context]
	tracer  *trace.File
	uploads *trace.Track // of new memory's contents, which no queue carries
	sync    bool

	// gates is the parent of what commands can be held for: user events, and adopted ones.
	gates resource
	// chores counts the work in the background.
	chores     resource
	choresDone chan struct{}
	// stalls counts the calls in progress that can make another thread's enqueue wait for a kernel.
	stalls atomic.Int32
	prints atomic.Bool // a kernel may call printf
	lost   atomic.Pointer[error]

	closing  atomic.Bool
	closed   chan struct{}
	closeErr atomic.Pointer[error]

	mu     sync.Mutex
	queues atomic.Pointer[[]*queue] // those not yet drained; replaced under mu

	abandoning sync.Mutex
	unclosed   map[string]int

	budget  budget
	spares  spares
	staging staging
	sweeper sweeper
	svm     svmSet
	formats sync.Map // formatsKey to []ImageFormat
}

// cores maps the id of each core that has not been freed to it.
var cores sync.Map

// onPlatform yields the cores of c's platform, c included.
func (c *core) onPlatform(yield func(*core) bool) {
	for _, known := range cores.Range {
		if other, _ := known.(*core); other.devices[0].platform == c.devices[0].platform && !yield(other) {
			return
		}
	}
}

// isPlatformBusy reports whether a queue of any context on the platform, but for one, may have work.
func (c *core) isPlatformBusy(except *queue) bool {
	for other := range c.onPlatform {
		if slices.ContainsFunc(*other.queues.Load(), func(q *queue) bool { return q != except && q.isBusy() }) {
			return true
		}
	}
	return false
}

var lastID atomic.Uint64

// newID returns a number that, unlike a handle, is never used again.
func newID() uint64 { return lastID.Add(1) }

func newCore(id uintptr, handle raw.Context, devices []*Device, user weak.Pointer[Context]) *core {
	c := &core{
		id: id, handle: handle, devices: devices, quirks: devices[0].platform.quirks, user: user,
		closed: make(chan struct{}), choresDone: make(chan struct{}), unclosed: map[string]int{},
	}
	c.queues.Store(new([]*queue))
	c.chores.free = func() { close(c.choresDone) }
	c.budget.init(devices)
	c.spares.init(c)
	c.staging.init(c)
	c.free = func() {
		c.spares.releaseAll()
		c.staging.close()
		c.svm.close(c)
		_ = raw.ReleaseContext(handle) // nothing can be done about a failed release, here or elsewhere
		cores.Delete(id)
	}
	return c
}

func (c *core) isAllHost() bool {
	return !slices.ContainsFunc(c.devices, func(d *Device) bool { return !d.isHost() })
}

// own makes r a child of the context, or frees it if the context has been closed.
func (c *core) own(r *resource) error {
	if !c.adopt(r) {
		return errClosed("context")
	}
	return nil
}

// abandon closes r in place of its user.
func (c *core) abandon(r *resource) {
	c.abandoning.Lock()
	defer c.abandoning.Unlock()
	if r.close() && r.owned != "" {
		c.unclosed[r.owned]++
	}
}

// disown records that r is not the user's to close.
func (c *core) disown(r *resource) {
	c.abandoning.Lock()
	defer c.abandoning.Unlock()
	r.owned = ""
}

func init() {
	leaks.Of = func(context any) map[string]int {
		c, _ := context.(*Context)
		c.core.abandoning.Lock()
		defer c.core.abandoning.Unlock()
		return maps.Clone(c.core.unclosed)
	}
}

func (c *core) addQueue(q *queue) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Load() {
		return false
	}
	c.queues.Store(new(append(slices.Clip(*c.queues.Load()), q)))
	return true
}

func (c *core) removeQueue(q *queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues.Store(new(slices.DeleteFunc(slices.Clone(*c.queues.Load()), func(other *queue) bool { return other == q })))
}

// inBackground runs a chore that Close will wait for, and reports false if it is too late for that.
func (c *core) inBackground(chore func()) bool {
	if !c.chores.acquire() {
		return false
	}
	go func() {
		defer c.chores.release()
		chore()
	}()
	return true
}

// settle waits for the commands that the driver has been given so far, on every queue.
func (c *core) settle() {
	for _, q := range *c.queues.Load() {
		if q.acquire() {
			_ = q.awaitDriver(context.Background()) // a failure has been recorded for those who wait
			q.release()
		}
	}
}

// settleHeld waits until the commands that are held now have run or failed, on every queue.
func (c *core) settleHeld() {
	for _, q := range *c.queues.Load() {
		if q.holding.count.Load() > 0 {
			<-q.done()
		}
	}
}

// shutdown starts to close the context, once, and returns a channel that is closed when it is done.
func (c *core) shutdown(closeAttached func() error) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Swap(true) {
		return c.closed
	}
	queues, wasLost := *c.queues.Load(), c.lostError() != nil
	go func() {
		var errs []error
		if closeAttached != nil {
			errs = append(errs, closeAttached())
		}
		for _, q := range queues {
			c.abandon(&q.gate)
		}
		c.gates.close()
		for _, q := range queues {
			<-q.drained
		}
		if !wasLost {
			errs = append(errs, c.lostError())
		}
		for _, r := range c.children() {
			c.abandon(r)
		}
		c.chores.close()
		<-c.choresDone
		c.close()
		if c.tracer != nil {
			errs = append(errs, c.tracer.Err())
		}
		if err := errors.Join(errs...); err != nil {
			c.closeErr.Store(&err)
		}
		close(c.closed)
	}()
	return c.closed
}

func (c *core) lostError() error {
	if err := c.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// lose records that a command has failed on the device, after which OpenCL promises nothing about its
// context. It returns the first such failure.
func (c *core) lose(d *Device, cause error) error {
	c.lost.CompareAndSwap(nil, new(fmt.Errorf("%w: %s: %w", ErrDeviceLost, d.Name(), cause)))
	return c.lostError()
}

// check turns the errors that only a lost device gives into that.
func (c *core) check(d *Device, err error) error {
	if err == nil || errors.Is(err, ErrDeviceLost) {
		return err
	}
	switch code, _ := errors.AsType[raw.Code](err); code {
	case raw.DEVICE_NOT_AVAILABLE, raw.INVALID_COMMAND_QUEUE, raw.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, quirks.KernelFault:
		return c.lose(d, err)
	default:
		return err
	}
}

// stalling runs a call during which some drivers hold up enqueues.
func (c *core) stalling(call func()) {
	if c.quirks.StallsWhenBusy {
		c.stalls.Add(1)
		defer c.stalls.Add(-1)
	}
	call()
}
