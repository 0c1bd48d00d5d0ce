package cl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/cache"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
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
		if len(config.flags)+len(config.constants) > 0 || config.noText() != nil {
			return nil, errors.New("a saved program has its options already, and takes only ForDevices")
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

// binaries returns one for each of the program's devices.
func (p *program) binaries() ([][]byte, error) {
	ids, idsErr := query.Slice[raw.DeviceID](query.Of(raw.GetProgramInfo, p.handle, raw.PROGRAM_DEVICES))
	sizes, err := query.Slice[int](query.Of(raw.GetProgramInfo, p.handle, raw.PROGRAM_BINARY_SIZES))
	if err = firstError(idsErr, err); err != nil {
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

// cached returns the program from the cache, or else builds it and stores it there.
func (j *job) cached() (*program, error) {
	store := cache.Default()
	if store == nil || !j.isCacheable() {
		return j.fromRecipe()
	}
	key := j.cacheKey()
	if saved, err := progfile.Read(bytes.NewReader(store.Get(key))); err == nil {
		if rec, err := j.fromSaved(saved); err == nil {
			return rec, nil
		}
	}
	rec, err := j.fromRecipe()
	if err == nil {
		store.Put(key, rec.encode)
	}
	return rec, err
}

// closedFlag matches the flags whose effect is known to depend on nothing but their own text.
var closedFlag = regexp.MustCompile(`^(-cl-[\w=.-]+|-w|-Werror|-g|-D\w+(=\S*)?)$`)

func (j *job) isCacheable() bool {
	flags := j.recipe.Flags
	for i, s := range j.recipe.Sources {
		if j.units[i].Open {
			return false
		}
		flags += " " + s.Flags
	}
	return !source.IsVolatile(flags) && !slices.ContainsFunc(strings.Fields(flags), func(f string) bool { return !closedFlag.MatchString(f) })
}

// cacheEpoch changes whenever the same recipe would get other signatures.
const cacheEpoch = "1"

func (j *job) cacheKey() string {
	r := &j.recipe
	parts := []string{cacheEpoch, fmt.Sprint(len(r.Sources), len(j.devices), r.Linked, r.Constants), r.Flags, string(r.SPIRV)}
	for _, s := range r.Sources {
		parts = append(parts, s.Name, s.Flags, s.Text)
	}
	for _, d := range j.devices {
		parts = append(parts, d.target())
	}
	return cache.Key(append(parts, quirks.CompilerEnvironment()...)...)
}
