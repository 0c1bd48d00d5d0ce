package cl

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gocl/gocl/cl/raw"
)

// A MapMode says what the host does with mapped memory.
type MapMode uint64

const (
	// MapRead is for reading alone.
	MapRead MapMode = raw.MAP_READ
	// MapReadWrite is for reading and changing.
	MapReadWrite MapMode = raw.MAP_READ | raw.MAP_WRITE
	// MapOverwrite is for writing every element, without fetching the old ones. They are undefined
	// after a Map that its context has cut short.
	MapOverwrite MapMode = raw.MAP_WRITE_INVALIDATE_REGION
)

// Map calls f with the buffer's elements in host memory, after the queue's earlier commands, and
// returns f's error. What f wrote is on the device when Map returns. The slice must not be used after f
// returns, and no command may use those elements meanwhile.
func (b *Buffer[T]) Map(ctx context.Context, q *Queue, mode MapMode, f func(elements []T) error) error {
	return b.object().scopedMap(ctx, bufferObject, q, mode, f == nil, func(m mapping) error { return f(sliceOf[T](m.bytes)) })
}

func (o *object) scopedMap(ctx context.Context, kind objectKind, q *Queue, mode MapMode, noFunc bool, f func(mapping) error) error {
	var userErr error
	err := live(ctx)
	switch {
	case noFunc:
		err = errNil("function")
	case mode != MapRead && mode != MapReadWrite && mode != MapOverwrite:
		err = fmt.Errorf("unknown mode %#x", uint64(mode))
	case err == nil:
		err = o.mapFor(ctx, kind, q, mode, func(m mapping) { userErr = f(m) })
	}
	return cmp.Or(userErr, fail("map "+kind.String(), err))
}

func (o *object) mapFor(ctx context.Context, kind objectKind, q *Queue, mode MapMode, f func(mapping)) error {
	if err := q.enter(); err != nil {
		return err
	}
	// The gate is left before f runs, so that f can close the context. The handles stay valid.
	rec, inGate := q.rec, true
	rec.retain()
	defer func() {
		if rec.release(); inGate {
			q.leave()
		}
	}()
	if err := o.acquire(kind, rec.core); err != nil {
		return err
	}
	defer o.mem.release()
	if err := o.mem.options.checkHost(mode != MapOverwrite, mode != MapRead); err != nil {
		return err
	}
	use := func(m mapping) error {
		inGate = false
		q.leave()
		if o.mem.options&Pinned != 0 {
			defer rec.core.staging.notePinned(m.bytes)()
		}
		f(m)
		keepAlive(o)
		return nil
	}
	if o.len() == 0 {
		if err := rec.finish(ctx, nil); err != nil {
			return err
		}
		return use(mapping{})
	}
	r := o.region()
	return r.withMapping(ctx, rec, raw.MapFlags(mode), true, use)
}

// withMapping maps the region after the queue's earlier commands, calls f, and unmaps it, also if f
// panics or ctx has ended.
func (r *region) withMapping(ctx context.Context, q *queue, flags raw.MapFlags, awaitUnmap bool, f func(mapping) error) (err error) {
	if !q.takesBlockingCommand() {
		if err := q.finish(ctx, nil); err != nil {
			return err
		}
	}
	var m mapping
	mapped := q.newEvent("map")
	defer mapped.close()
	c := &command{run: r.mapStep(flags, &m), event: mapped}
	if r.mem.unready.Load() {
		c.unready = []*memory{r.mem}
	}
	if mapped.started(q.enqueue(c)); m.bytes == nil {
		return mapped.err
	}
	defer func() {
		unmap := &command{name: "unmap", run: r.unmapStep(&m), after: []*event{mapped}}
		if awaitUnmap {
			err = cmp.Or(err, q.awaitStep(ctx, unmap))
		} else {
			err = cmp.Or(err, q.enqueue(unmap))
		}
	}()
	if err := mapped.wait(ctx); err != nil {
		return err
	}
	return f(m)
}
