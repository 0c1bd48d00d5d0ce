package clgl

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// A loan is the shared objects of one Acquire. It has references of its own to them and to the queue,
// so it can give them back whatever has been closed meanwhile.
type loan struct {
	q       *cl.Queue
	keeper  *keeper
	queue   raw.CommandQueue
	objects []*object
	handles []raw.Mem
}

// borrow takes the shared objects from OpenGL, whose commands have ended.
func borrow(q *cl.Queue, items []item) (*loan, error) {
	k, err := cl.Attach(q.Context(), func() *keeper { return new(keeper) })
	if err != nil {
		return nil, err
	}
	k.begin(q.Context().Raw())
	l := &loan{q: q, keeper: k}
	if err := l.take(items); err != nil {
		l.free()
		return nil, err
	}
	return l, nil
}

// take may overtake commands that cl still holds. That is harmless: none of them uses these objects.
func (l *loan) take(items []item) error {
	queue := l.q.Raw()
	if queue == 0 {
		return fmt.Errorf("the queue is %w", cl.ErrClosed)
	}
	if err := raw.RetainCommandQueue(queue); err != nil {
		return err
	}
	l.queue = queue
	var missing []raw.Mem
	for _, it := range items {
		if !it.isShared() {
			continue
		}
		handle, err := it.memory.Raw()
		if err == nil {
			err = raw.RetainMemObject(handle)
		}
		if err != nil {
			return err
		}
		l.objects, l.handles = append(l.objects, it.object), append(l.handles, handle)
		if !it.lent {
			missing = append(missing, handle)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := extensionsOf(l.q.Device()).EnqueueAcquireGLObjects(queue, uint32(len(missing)), &missing[0], 0, nil, nil); err != nil {
		return err
	}
	l.mark(true)
	if l.q.Options()&cl.OutOfOrder != 0 {
		return raw.EnqueueBarrierWithWaitList(queue, 0, nil, nil)
	}
	return nil
}

// giveBack releases the objects after the queue's commands, waits for all of that, and returns its
// failure. If ctx ends before the release is enqueued, the objects stay lent.
//
// Nothing is enqueued after the release: a GPU would switch back from OpenGL for it.
func (l *loan) giveBack(ctx context.Context) error {
	work, err := l.q.Barrier()
	var workErr error
	if err != nil || !driverHas(work) { // the release would overtake the commands that cl holds
		work, workErr = nil, l.q.Finish(ctx)
	}
	if workErr != nil && ctx.Err() != nil {
		return workErr
	}
	var released raw.Event
	if err := extensionsOf(l.q.Device()).EnqueueReleaseGLObjects(l.queue, uint32(len(l.handles)), &l.handles[0], 0, nil, &released); err != nil {
		return cmp.Or(workErr, err)
	}
	defer raw.ReleaseEvent(released)
	if l.mark(false); work != nil {
		if workErr = work.Wait(ctx); workErr != nil && ctx.Err() != nil {
			_ = raw.Flush(l.queue) // so that the release follows with no further call
			return workErr
		}
	}
	return cmp.Or(workErr, raw.WaitForEvents(1, &released))
}

// driverHas reports whether an event's command has left cl, which gives a user event for one that it holds.
func driverHas(e *cl.Event) bool {
	defer runtime.KeepAlive(e)
	handle, err := e.Raw()
	if err != nil {
		return false
	}
	command, err := query.Value[raw.CommandType](query.Of(raw.GetEventInfo, handle, raw.EVENT_COMMAND_TYPE))
	return err == nil && command != raw.COMMAND_USER
}

func (l *loan) mark(lent bool) {
	for _, o := range l.objects {
		o.lent = lent
	}
}

func (l *loan) free() {
	for _, handle := range l.handles {
		_ = raw.ReleaseMemObject(handle)
	}
	if l.queue != 0 {
		_ = raw.ReleaseCommandQueue(l.queue)
	}
	l.keeper.end()
}

// A keeper makes a context that is closed during a loan outlive the loan's references. NVIDIA's driver
// has hung when they went last, and takes too long to release a context for each loan to retain it.
type keeper struct {
	mu       sync.Mutex
	context  raw.Context
	loans    int
	retained bool
}

func (k *keeper) begin(c raw.Context) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.context, k.loans = cmp.Or(k.context, c), k.loans+1
}

func (k *keeper) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.retained = k.loans > 0 && k.context != 0 && raw.RetainContext(k.context) == nil
	return nil
}

func (k *keeper) end() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.loans--; k.loans == 0 && k.retained {
		k.retained = false
		_ = raw.ReleaseContext(k.context)
	}
}
