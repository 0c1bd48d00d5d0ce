package cl

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
)

// A Kernel is a function of a program. It is safe for concurrent use: arguments belong to a launch,
// not to the kernel. It needs no Close, since it closes with its program.
type Kernel struct {
	p   *Program
	rec *kernel
}

// A kernel is the inner record of a Kernel. A driver's kernel holds arguments, so each launch in
// progress borrows an instance with a handle of its own.
type kernel struct {
	resource
	program *program
	name    string
	symbol  string // the driver's name for it
	op      string // for errors
	params  []ctype.Param
	limits  []KernelLimits // for each of the program's devices

	ready atomic.Pointer[instance]
	mu    sync.Mutex
	idle  []*instance
	all   []raw.Kernel
	// exposed is the handle that Raw gives out, which no launch uses.
	exposed atomic.Uintptr
}

// KernelLimits is what a kernel needs and allows on one device.
type KernelLimits struct {
	MaxGroupSize           int    // work-items in a work-group
	PreferredGroupMultiple int    // a group runs best at a multiple of this size
	RequiredGroup          [3]int // from reqd_work_group_size, or zeros
	LocalMemory            int    // bytes that it declares, besides its arguments
	PrivateMemory          int    // bytes for each work-item
}

// A Param describes a kernel's parameter. Without a signature, its fields are empty.
type Param struct {
	Name string
	// Type is the type as it is declared, without qualifiers: "real*".
	Type string
	// Resolved is the type of the value, of what is pointed to, or of a pipe's packets, with typedefs
	// resolved: "float". It is "struct" for a struct, union or array, and "opaque" if it is unknown.
	Resolved    string
	Size, Align int    // of that type, in bytes
	Space       string // "global", "constant" or "local" for a pointer, and else empty
	Access      string // "read_only", "write_only" or "read_write" for an image or a pipe
	Const, Pipe bool

	text string
}

// String returns the parameter's declaration.
func (p Param) String() string { return p.text }

func (p *Program) newKernel(signature progfile.Kernel) (*Kernel, error) {
	name := quirks.DeclaredName(signature.Name)
	k := &kernel{program: p.rec, name: name, symbol: signature.Name, op: "launch " + name, params: signature.Params}
	k.free = func() {
		for _, handle := range k.all {
			_ = raw.ReleaseKernel(handle)
		}
	}
	inst, err := k.newInstance()
	for i := 0; i < len(p.rec.devices) && err == nil; i++ {
		err = k.addLimits(inst.handle, p.rec.devices[i])
	}
	if err != nil {
		k.close()
		return nil, err
	}
	k.ready.Store(inst)
	if !p.rec.adopt(&k.resource) {
		return nil, errClosed("program")
	}
	value := &Kernel{p, k}
	runtime.AddCleanup(value, func(k *kernel) { k.close() }, k)
	return value, nil
}

func (k *kernel) create() (raw.Kernel, error) {
	handle, err := raw.CreateKernel(k.program.handle, ffi.CString(k.symbol))
	if err != nil {
		return 0, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.all = append(k.all, handle)
	return handle, nil
}

func (k *kernel) addLimits(handle raw.Kernel, d *Device) error {
	info := func(param raw.KernelWorkGroupInfo) query.Func {
		return query.Of2(raw.GetKernelWorkGroupInfo, handle, d.id, param)
	}
	var l KernelLimits
	var errs [5]error
	l.MaxGroupSize, errs[0] = query.Value[int](info(raw.KERNEL_WORK_GROUP_SIZE))
	l.PreferredGroupMultiple, errs[1] = query.Value[int](info(raw.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
	l.RequiredGroup, errs[2] = query.Value[[3]int](info(raw.KERNEL_COMPILE_WORK_GROUP_SIZE))
	l.LocalMemory, errs[3] = query.Value[int](info(raw.KERNEL_LOCAL_MEM_SIZE))
	l.PrivateMemory, errs[4] = query.Value[int](info(raw.KERNEL_PRIVATE_MEM_SIZE))
	k.limits = append(k.limits, l)
	return cmp.Or(errs[:]...)
}

func (k *kernel) take() (*instance, error) {
	if inst := k.ready.Swap(nil); inst != nil {
		return inst, nil
	}
	var inst *instance
	k.mu.Lock()
	if n := len(k.idle); n > 0 {
		inst, k.idle = k.idle[n-1], k.idle[:n-1]
	}
	k.mu.Unlock()
	if inst != nil {
		return inst, nil
	}
	return k.newInstance()
}

func (k *kernel) put(inst *instance) {
	if !k.ready.CompareAndSwap(nil, inst) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.idle = append(k.idle, inst)
	}
}

// AdoptKernel returns a Kernel for the same function as a handle from another library, in a Program of
// its own. Arguments that were set on the handle are not taken over.
func (c *Context) AdoptKernel(handle raw.Kernel) (*Kernel, error) {
	var owner raw.Program
	name, err := adoptHandle(c, "kernel", handle, raw.GetKernelInfo, raw.KERNEL_CONTEXT, func() (*string, error) {
		name, err := query.String(query.Of(raw.GetKernelInfo, handle, raw.KERNEL_FUNCTION_NAME))
		if err == nil {
			owner, err = query.Value[raw.Program](query.Of(raw.GetKernelInfo, handle, raw.KERNEL_PROGRAM))
		}
		return &name, err
	})
	if err != nil {
		return nil, err
	}
	p, err := c.AdoptProgram(owner)
	if err != nil {
		return nil, err
	}
	c.core.disown(&p.rec.resource)
	k, err := p.Kernel(*name)
	if err != nil {
		_ = p.Close()
	}
	return k, err
}

func (k *Kernel) record() *kernel { return orZero(orZero(k).rec) }

// Name returns the name of the kernel's function.
func (k *Kernel) Name() string { return k.record().name }

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return orZero(k).p }

// Params returns the kernel's signature.
func (k *Kernel) Params() []Param {
	params := make([]Param, len(k.record().params))
	for i, p := range k.record().params {
		params[i] = Param{
			Name: p.Name, Type: p.Declared, Resolved: p.Type.String(), Size: p.Type.Size, Align: p.Type.Align,
			Access: p.Access, Const: p.Const, Pipe: p.Pipe, text: p.String(),
		}
		if p.Type.Kind == ctype.Aggregate {
			params[i].Resolved = p.Type.Kind.String()
		}
		if p.IsPointer() {
			params[i].Space = string(p.Space)
		}
	}
	return params
}

// Limits returns the kernel's limits on one of its program's devices.
func (k *Kernel) Limits(d *Device) (KernelLimits, error) {
	devices := k.Program().record().devices
	if err := checkMember(d, devices, "kernel's program"); err != nil {
		return KernelLimits{}, fail("get limits of kernel "+k.Name(), err)
	}
	return k.rec.limits[slices.Index(devices, d)], nil
}

// Raw returns a handle that is valid until k is closed or collected. Its arguments are the caller's to
// set: launches through gocl use other handles.
func (k *Kernel) Raw() (raw.Kernel, error) {
	const op = "get kernel's handle"
	switch {
	case orZero(k).rec == nil:
		return 0, fail(op, errNil("kernel"))
	case !k.rec.acquire():
		return 0, fail(op, errClosed("kernel"))
	}
	defer k.rec.release()
	if k.rec.exposed.Load() == 0 {
		handle, err := k.rec.create()
		if err != nil {
			return 0, fail(op, err)
		}
		k.rec.exposed.CompareAndSwap(0, uintptr(handle))
	}
	return raw.Kernel(k.rec.exposed.Load()), nil
}

// Close frees the kernel. Launches that are enqueued still run.
func (k *Kernel) Close() error {
	if !k.Closed() {
		k.rec.close()
	}
	return nil
}

// Closed reports whether the kernel, its program or its context has been closed.
func (k *Kernel) Closed() bool { return orZero(k).rec == nil || k.rec.isClosed() }

// String returns the kernel's declaration.
func (k *Kernel) String() string {
	return describe(fmt.Sprintf("kernel %s(%s)", k.Name(), k.record().paramText()), k.Closed())
}

func (k *kernel) paramText() string {
	var params []string
	for _, p := range k.params {
		params = append(params, cmp.Or(p.String(), "?"))
	}
	return strings.Join(params, ", ")
}
