package clgl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// A loan is the shared objects of one Acquire. It has references of its own to them and to the queue,
// so it can give them back whatever has been closed meanwhile.
type loan struct {
	q       *cl.Queue
	ext     *raw.Extensions
	queue   raw.CommandQueue
	objects []*object
	handles []raw.Mem
	taken   []*object // those that an earlier loan had not left with the driver
	// returning is closed when the keeper has tried to give the objects back. It is nil before and after.
	returning chan struct{}
}

// borrow takes the shared objects from OpenGL, whose commands have ended.
func (c *Context) borrow(q *cl.Queue, items []item) (*loan, error) {
	if err := c.keeper.begin(); err != nil {
		return nil, err
	}
	l := &loan{q: q, ext: extensionsOf(q.Device())}
	if err := l.take(items); err != nil {
		c.keeper.end(l, nil)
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
	var taken []*object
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
		if !it.lent.Load() {
			missing, taken = append(missing, handle), append(taken, it.object)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := l.ext.EnqueueAcquireGLObjects(queue, uint32(len(missing)), &missing[0], 0, nil, nil); err != nil {
		return err
	}
	l.taken = taken
	markLent(taken)
	if l.q.Options()&cl.OutOfOrder != 0 {
		return raw.EnqueueBarrierWithWaitList(queue, 0, nil, nil)
	}
	return nil
}

// giveBack releases the objects after the queue's commands, waits for all of that, and returns its
// failure. If ctx ends before the release is enqueued, the keeper gives them back.
//
// Nothing is enqueued after the release: a GPU would switch back from OpenGL for it.
func (l *loan) giveBack(ctx context.Context) error {
	work, err := l.q.Barrier()
	var workErr error
	if err != nil || !driverHas(work) { // the release would overtake the commands that cl holds
		work, workErr = nil, finish(ctx, l.q)
	}
	if ctx.Err() != nil && errors.Is(workErr, ctx.Err()) {
		return workErr
	}
	var released raw.Event
	if err := l.release(&released); err != nil || released == 0 {
		return cmp.Or(workErr, err)
	}
	defer raw.ReleaseEvent(released)
	if work != nil {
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

// giveBackLate is for a loan whose commands have ended.
func (l *loan) giveBackLate() error {
	err, lost := l.release(nil), raw.Finish(l.queue)
	if lost != nil {
		for _, o := range l.objects {
			o.lent.Store(false) // there is no more to wait for
		}
	}
	return cmp.Or(err, lost)
}

// release enqueues giving back those of the objects that are lent, if there are any.
func (l *loan) release(event *raw.Event) error {
	var objects []*object
	var handles []raw.Mem
	for i, o := range l.objects {
		if o.lent.Swap(false) {
			objects, handles = append(objects, o), append(handles, l.handles[i])
		}
	}
	if len(handles) == 0 {
		return nil
	}
	err := l.ext.EnqueueReleaseGLObjects(l.queue, uint32(len(handles)), &handles[0], 0, nil, event)
	if err != nil {
		markLent(objects)
	}
	return err
}

func markLent(objects []*object) {
	for _, o := range objects {
		o.lent.Store(true)
	}
}

func (l *loan) free() {
	for _, handle := range l.handles {
		_ = raw.ReleaseMemObject(handle)
	}
	if l.queue != 0 {
		_ = raw.ReleaseCommandQueue(l.queue)
	}
}
