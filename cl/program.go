package cl

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/source"
)

// A Program is a set of kernels, built for devices of a context. It is safe for concurrent use.
type Program struct {
	c   *Context
	rec *program
}

// A program is the inner record of a Program. Its children are its kernels.
type program struct {
	resource
	core    *core
	handle  raw.Program
	devices []*Device
	logs    []BuildLog // one for each device
	recipe  progfile.Recipe
	units   []*source.Unit
	kernels []progfile.Kernel
}

func (j *job) newProgram(handle raw.Program, kernels []progfile.Kernel, logs []BuildLog) *program {
	core := j.core
	p := &program{core: core, handle: handle, devices: j.devices, logs: logs, recipe: j.recipe, units: j.units, kernels: kernels}
	p.owned = "program"
	p.free = func() { core.spares.discard(spare{release: func() { _ = raw.ReleaseProgram(handle) }}) }
	if len(j.units) == 0 || slices.ContainsFunc(j.units, func(u *source.Unit) bool { return u.Open || strings.Contains(u.Text, "printf") }) {
		core.prints.Store(true)
	}
	return p
}

func (c *Context) wrapProgram(rec *program) *Program {
	p := &Program{c, rec}
	runtime.AddCleanup(p, c.core.abandon, &rec.resource)
	return p
}

// AdoptProgram wraps a program of this context that another library has built. Its kernels have
// signatures as far as the driver gives them, which takes the option -cl-kernel-arg-info.
func (c *Context) AdoptProgram(handle raw.Program) (*Program, error) {
	return adoptHandle(c, "program", handle, raw.GetProgramInfo, raw.PROGRAM_CONTEXT, func() (*Program, error) {
		if err := raw.RetainProgram(handle); err != nil {
			return nil, err
		}
		rec, err := (&job{core: c.core, devices: c.core.devices}).adopt(handle)
		if err != nil {
			return nil, err
		}
		if err := c.core.own(&rec.resource); err != nil {
			return nil, err
		}
		return c.wrapProgram(rec), nil
	})
}

// adopt takes over a reference to a program, and its source if the driver has that.
func (j *job) adopt(handle raw.Program) (*program, error) {
	j.devices = slices.DeleteFunc(slices.Clone(j.devices), func(d *Device) bool { return !isBuilt(handle, d) })
	if len(j.devices) == 0 {
		_ = raw.ReleaseProgram(handle)
		return nil, fmt.Errorf("it has not been built: %w", raw.INVALID_PROGRAM_EXECUTABLE)
	}
	text, textErr := query.String(query.Of(raw.GetProgramInfo, handle, raw.PROGRAM_SOURCE))
	flags, err := query.String(query.Of2(raw.GetProgramBuildInfo, handle, j.devices[0].id, raw.PROGRAM_BUILD_OPTIONS))
	if textErr == nil && err == nil && text != "" {
		j.recipe.Sources = []progfile.Source{{Name: sourceName, Text: text, Flags: strings.ReplaceAll(flags, argInfoFlag, "")}}
		j.units = []*source.Unit{source.Expanded(sourceName, text)}
	}
	return j.describe(handle)
}

func (p *Program) enter(kind string) error {
	switch {
	case orZero(p).rec == nil:
		return errNil(kind)
	case !p.rec.acquire():
		return errClosed(kind)
	}
	return nil
}

func (p *Program) leave() {
	p.rec.release()
	keepAlive(p)
}

func (p *Program) record() *program { return orZero(orZero(p).rec) }

func (p *program) kernelNames() []string {
	names := make([]string, len(p.kernels))
	for i, k := range p.kernels {
		names[i] = quirks.DeclaredName(k.Name)
	}
	return names
}

// Kernel returns a new Kernel for the function of that name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	k, err := p.kernel(name)
	return k, fail("get kernel "+name, err)
}

func (p *Program) kernel(name string) (*Kernel, error) {
	if err := p.enter("program"); err != nil {
		return nil, err
	}
	defer p.leave()
	i := slices.IndexFunc(p.rec.kernels, func(k progfile.Kernel) bool { return k.Name == name || quirks.DeclaredName(k.Name) == name })
	if i < 0 {
		have := "no kernels"
		if len(p.rec.kernels) > 0 {
			have = "only " + strings.Join(p.rec.kernelNames(), ", ")
		}
		return nil, fmt.Errorf("the program has %s: %w", have, raw.INVALID_KERNEL_NAME)
	}
	return p.newKernel(p.rec.kernels[i])
}

// Kernels returns a new Kernel for each of the program's kernel functions, in the order of their names.
func (p *Program) Kernels() ([]*Kernel, error) {
	if err := p.enter("program"); err != nil {
		return nil, fail("get kernels", err)
	}
	defer p.leave()
	kernels := make([]*Kernel, len(p.rec.kernels))
	for i, signature := range p.rec.kernels {
		var err error
		if kernels[i], err = p.newKernel(signature); err != nil {
			return nil, fail("get kernel "+signature.Name, err)
		}
	}
	return kernels, nil
}

// Context returns the program's context.
func (p *Program) Context() *Context { return orZero(p).c }

// Devices returns the devices that the program was built for.
func (p *Program) Devices() []*Device { return slices.Clone(p.record().devices) }

// Logs returns what the compiler said on each of those devices.
func (p *Program) Logs() []BuildLog {
	logs := slices.Clone(p.record().logs)
	for i := range logs {
		logs[i].Diagnostics = slices.Clone(logs[i].Diagnostics)
	}
	return logs
}

// Source returns the text that the driver was given, with defines and includes written in. That of a
// linked program is its objects' texts, one after the other.
func (p *Program) Source() string {
	var texts []string
	for _, s := range p.record().recipe.Sources {
		texts = append(texts, s.Text)
	}
	return strings.Join(texts, "\n")
}

// Binary returns the driver's own form of the program for one of its devices.
func (p *Program) Binary(d *Device) ([]byte, error) {
	const op = "get program's binary"
	if err := p.enter("program"); err != nil {
		return nil, fail(op, err)
	}
	defer p.leave()
	if err := checkMember(d, p.rec.devices, "program"); err != nil {
		return nil, fail(op, err)
	}
	binaries, err := p.rec.binaries()
	if err != nil {
		return nil, fail(op, err)
	}
	return binaries[slices.Index(p.rec.devices, d)], nil
}

// binaries returns one for each of the program's devices.
func (p *program) binaries() ([][]byte, error) {
	ids, idsErr := query.Slice[raw.DeviceID](query.Of(raw.GetProgramInfo, p.handle, raw.PROGRAM_DEVICES))
	sizes, err := query.Slice[int](query.Of(raw.GetProgramInfo, p.handle, raw.PROGRAM_BINARY_SIZES))
	if err = cmp.Or(idsErr, err); err != nil {
		return nil, err
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	all, starts := make([][]byte, len(sizes)), make([]*byte, len(sizes))
	for i, size := range sizes {
		all[i] = make([]byte, size, size+1) // drivers may write through the pointer of an empty one
		starts[i] = &all[i][:1][0]
		pin.Pin(starts[i])
	}
	list := bytesOf(starts)
	if err := raw.GetProgramInfo(p.handle, raw.PROGRAM_BINARIES, uintptr(len(list)), startOf(list), nil); err != nil {
		return nil, err
	}
	binaries := make([][]byte, len(p.devices))
	for i, d := range p.devices {
		for n, id := range ids[:min(len(ids), len(all))] {
			if d.isPartOf(id) && len(all[n]) > 0 { // PoCL lists the parent of sub-devices
				binaries[i] = all[n]
			}
		}
		if binaries[i] == nil {
			return nil, unsupported(d, "binary to give for this program")
		}
	}
	return binaries, nil
}

// Raw returns a handle that is valid until p is closed or collected, or 0 if it is closed.
func (p *Program) Raw() raw.Program {
	if p.Closed() {
		return 0
	}
	return p.rec.handle
}

// Close closes the program and its kernels. Launches that are enqueued still run.
func (p *Program) Close() error {
	if !p.Closed() {
		p.rec.close()
		keepAlive(p)
	}
	return nil
}

// Closed reports whether the program or its context has been closed.
func (p *Program) Closed() bool { return orZero(p).rec == nil || p.rec.isClosed() }

func (p *Program) String() string {
	return describe(fmt.Sprintf("program with kernels %v", p.record().kernelNames()), p.Closed())
}
