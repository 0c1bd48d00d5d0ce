package cl

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/source"
)

// Save writes the program with its source, options, signatures and a binary for each device, for
// [Context.Load]. The limit is 1 GiB.
func (p *Program) Save(w io.Writer) error {
	const op = "save program"
	if w == nil {
		return fail(op, errNil("writer"))
	}
	if err := p.enter("program"); err != nil {
		return fail(op, err)
	}
	defer p.leave()
	data, err := p.rec.encode()
	if err == nil {
		_, err = w.Write(data)
	}
	return fail(op, err)
}

// Load reads what [Program.Save] wrote. It uses the binaries if they are from the very drivers of the
// devices, and else builds the saved source. A file that is cut or altered is refused, but its checksum
// is no signature: a program is code, so load only what you trust. [ForDevices] is its only option.
func (c *Context) Load(ctx context.Context, r io.Reader, opts ...BuildOption) (*Program, error) {
	const op = "load program"
	if r == nil {
		return nil, fail(op, errNil("reader"))
	}
	if err := live(ctx); err != nil {
		return nil, fail(op, err)
	}
	saved, err := progfile.Read(r)
	if err != nil {
		return nil, fail(op, err)
	}
	return c.build(ctx, op, opts, func(j *job, config *buildConfig) (*program, error) {
		if err := config.only(deviceOptions); err != nil {
			return nil, err
		}
		j.recipe = saved.Recipe
		for _, s := range saved.Sources {
			j.units = append(j.units, source.Expanded(s.Name, s.Text))
		}
		rec, err := j.fromSaved(saved)
		if err == nil || len(saved.Sources) == 0 && saved.SPIRV == nil {
			return rec, err
		}
		return j.cached()
	})
}

// target names the compiler and the hardware that a device's binaries are for.
func (d *Device) target() string {
	p := d.platform
	return strings.Join([]string{p.name, p.versionText, d.info.Name, d.info.Version, d.info.DriverVersion, runtime.GOOS, runtime.GOARCH}, " | ")
}

func (j *job) fromSaved(saved *progfile.Program) (*program, error) {
	binaries, logs := make([][]byte, len(j.devices)), make([]BuildLog, len(j.devices))
	for i, d := range j.devices {
		target := d.target()
		n := slices.IndexFunc(saved.Binaries, func(b progfile.Binary) bool { return b.Target == target })
		if n < 0 {
			return nil, fmt.Errorf("%w: it has no source, and no binary for %s", ErrUnsupported, target)
		}
		binaries[i], logs[i] = saved.Binaries[n].Data, newBuildLog(d, true, saved.Binaries[n].Log, j.mainUnit())
	}
	flags := saved.Flags
	if len(saved.Sources) == 1 && !saved.Linked {
		flags = saved.Sources[0].Flags
	}
	plain := *j // the signatures are known
	plain.plain = true
	handle, err := plain.buildBinaries(binaries, flags)
	if err != nil {
		return nil, err
	}
	return j.newProgram(handle, saved.Kernels, logs), nil
}

func (p *program) encode() ([]byte, error) {
	binaries, err := p.binaries()
	if err != nil {
		return nil, err
	}
	saved := progfile.Program{Recipe: p.recipe, Kernels: p.kernels}
	for i, d := range p.devices {
		if target := d.target(); !slices.ContainsFunc(saved.Binaries, func(b progfile.Binary) bool { return b.Target == target }) {
			saved.Binaries = append(saved.Binaries, progfile.Binary{Target: target, Log: p.logs[i].Text, Data: binaries[i]})
		}
	}
	return saved.Encode()
}
