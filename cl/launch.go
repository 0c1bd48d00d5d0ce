package cl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gocl/gocl/cl/raw"
)

// Launch enqueues a kernel with its arguments, which it checks against the kernel's signature:
//
//   - A Go number goes to a numeric parameter by value. An integer must fit exactly; a float may round to
//     a narrower float.
//   - A vector or struct must have the parameter's type or size.
//   - A [Buffer] must hold what the parameter points to, or the scalars of the vectors that it points to.
//     Any buffer serves void *, and [Cast] serves the rest.
//   - A pointer to local memory takes [Local].
//
// Launch makes no event, and allocates nothing. With GOCL_SYNC=1 in the environment it also waits for
// the kernel, so that a fault is reported with that kernel's name.
func (q *Queue) Launch(k *Kernel, w Work, args ...any) error {
	_, err := q.launch(k, &w, args, false)
	return err
}

// Start is like Launch, and returns the launch's event.
func (q *Queue) Start(k *Kernel, w Work, args ...any) (*Event, error) {
	return q.launch(k, &w, args, true)
}

// A call is a launch whose arguments have been checked.
type call struct {
	command
	core              *core
	device            *Device
	geometry          geometry
	values            []value
	local, localLimit int // bytes
}

// An instance is a driver's kernel with the arguments that were last set on it, and room to prepare
// a call without allocating.
type instance struct {
	k       *kernel
	handle  raw.Kernel
	set     []value
	svm     uint64
	binders []binder
	call    call
	shape   workShape // that call.geometry was made from, for call.device
	limits  *KernelLimits
}

func (k *kernel) newInstance() (*instance, error) {
	handle, err := k.create()
	if err != nil {
		return nil, err
	}
	n := len(k.params)
	inst := &instance{k: k, handle: handle, set: make([]value, n), binders: make([]binder, n)}
	for i := range inst.binders {
		inst.binders[i].param = &k.params[i]
	}
	inst.call.core, inst.call.values = k.program.core, make([]value, n)
	inst.call.run = func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		return inst.enqueue(&inst.call, q, after, out)
	}
	return inst, nil
}

func (q *Queue) launch(k *Kernel, w *Work, args []any, wantEvent bool) (*Event, error) {
	if k == nil || k.rec == nil {
		return nil, fail("launch", errNil("kernel"))
	}
	rec := k.rec
	if err := q.enter(); err != nil {
		return nil, fail(rec.op, err)
	}
	defer q.leave()
	if !rec.acquire() {
		return nil, fail(rec.op, errClosed("kernel"))
	}
	keepAlive(k)
	defer rec.release()
	inst, err := rec.take()
	if err != nil {
		return nil, fail(rec.op, err)
	}
	var e *Event
	err = inst.prepare(q.rec, &w.shape, args)
	c, empty := &inst.call.command, inst.call.geometry.empty
	if err == nil && (w.after != nil || q.rec.track != nil || !q.rec.isClear() || wantEvent && empty) {
		c = inst.detach()
		rec.put(inst)
		if e, err = q.submit(c, w.after.all(), wantEvent); err != nil {
			return nil, err
		}
	} else {
		if err == nil && wantEvent {
			e, err = q.enqueueWithEvent(c, rec.op)
		} else if err == nil && !empty {
			err = q.rec.enqueue(c)
		}
		c.releaseUses()
		rec.put(inst)
	}
	if err == nil && q.rec.core.sync && q.rec.holding.count.Load() == 0 {
		err = cmp.Or(q.rec.awaitDriver(context.Background()), q.rec.core.lostError())
	}
	if err != nil {
		return nil, fail(rec.op, err)
	}
	return e, nil
}

// enqueueWithEvent is submit for a command that need not be held, and that stays the caller's.
func (q *Queue) enqueueWithEvent(c *command, name string) (*Event, error) {
	e := q.rec.newEvent(name)
	if err := e.core.own(&e.resource); err != nil {
		return nil, err
	}
	c.event = e
	err := q.rec.enqueue(c)
	c.event = nil
	if e.started(err); err != nil {
		e.close()
		return nil, err
	}
	return wrapEvent(q.c, e), nil
}

// prepare checks a launch, and fills inst.call. It may have acquired uses even if it fails.
func (inst *instance) prepare(q *queue, shape *workShape, args []any) error {
	k, c := inst.k, &inst.call
	if q.core != c.core {
		return errForeign("kernel")
	}
	if c.device != q.device || inst.shape != *shape {
		if err := inst.reshape(q.device, *shape); err != nil {
			return err
		}
	}
	if len(args) != len(k.params) {
		return fmt.Errorf("want %d arguments (%s), got %d", len(k.params), k.paramText(), len(args))
	}
	c.local = inst.limits.LocalMemory
	for i := range args {
		if err := inst.binders[i].bind(&args[i], &c.values[i], c); err != nil {
			return k.argumentError(i, err)
		}
	}
	return nil
}

func (inst *instance) reshape(d *Device, shape workShape) (err error) {
	c, devices := &inst.call, inst.k.program.devices
	c.device = nil
	if err := checkMember(d, devices, "kernel's program"); err != nil {
		return err
	}
	inst.limits, c.localLimit = &inst.k.limits[slices.Index(devices, d)], d.info.LocalMemSize
	if inst.limits.LocalMemory > c.localLimit {
		return fmt.Errorf("the kernel declares %d bytes of local memory, and the device has %d: %w",
			inst.limits.LocalMemory, c.localLimit, raw.OUT_OF_RESOURCES)
	}
	limits := *inst.limits
	if d.platform.quirks.UnderstatesGroups && (shape.groupDims > 0 || limits.RequiredGroup[0] > 0) {
		limits.MaxGroupSize = d.info.MaxWorkGroupSize // the launch itself will tell
	}
	if c.geometry, err = shape.resolve(&d.info, &limits); err == nil {
		c.device, inst.shape = d, shape
	}
	return err
}

func (k *kernel) argumentError(i int, err error) error {
	if text := k.params[i].String(); text != "" {
		return fmt.Errorf("argument %d (%s): %w", i+1, text, err)
	}
	return fmt.Errorf("argument %d: %w", i+1, err)
}

// detach moves the prepared call to a command of its own, which may outlive the launch.
func (inst *instance) detach() *command {
	k, c := inst.k, new(inst.call)
	c.uses, c.unready = append(make([]*resource, 0, len(c.uses)+1), c.uses...), slices.Clone(c.unready)
	inst.call.forgetUses()
	c.values = slices.Clone(c.values)
	for i := range c.values {
		c.values[i].bytes = bytes.Clone(c.values[i].bytes)
	}
	k.retain()
	c.name, c.uses = k.op, append(c.uses, &k.resource)
	c.run = func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		if c.geometry.empty {
			return markerStep(q, after, out)
		}
		inst, err := k.take()
		if err != nil {
			return err
		}
		defer k.put(inst)
		return inst.enqueue(c, q, after, out)
	}
	return &c.command
}

// enqueue sets the arguments that differ from the instance's last ones, and launches.
func (inst *instance) enqueue(c *call, q raw.CommandQueue, after waitList, out *raw.Event) error {
	for i := range c.values {
		v, set := &c.values[i], &inst.set[i]
		if v.word != set.word || v.id != set.id || v.size != set.size || v.local != set.local || len(v.bytes)+len(set.bytes) > 0 && !bytes.Equal(v.bytes, set.bytes) {
			if err := inst.setArgument(i, v); err != nil {
				return inst.k.argumentError(i, err)
			}
		}
	}
	if svm := &c.core.svm; svm.generation.Load() != 0 {
		svm.mu.RLock()
		defer svm.mu.RUnlock()
		if err := svm.declare(inst.handle, &inst.svm); err != nil {
			return err
		}
	}
	g := &c.geometry
	var offset, local *uintptr
	if g.offset != [3]uintptr{} {
		offset = &g.offset[0]
	}
	if g.local[0] != 0 {
		local = &g.local[0]
	}
	err := raw.EnqueueNDRangeKernel(q, inst.handle, g.dims, offset, &g.global[0], local, after.len(), first(after), out)
	if err != nil && g.uneven && errors.Is(err, raw.INVALID_WORK_GROUP_SIZE) {
		return g.unevenError()
	}
	return err
}

func (inst *instance) setArgument(i int, v *value) error {
	set := &inst.set[i]
	set.size, set.word, set.id, set.local = v.size, v.word, v.id, v.local
	p := pointerTo(&set.word)
	if len(set.bytes)+len(v.bytes) > 0 {
		if set.bytes = append(set.bytes[:0], v.bytes...); len(v.bytes) > 0 {
			p = startOf(set.bytes)
		}
	}
	if v.local {
		p = nil
	}
	err := raw.SetKernelArg(inst.handle, uint32(i), uintptr(v.size), p)
	if err != nil {
		set.size = 0
	}
	return err
}
