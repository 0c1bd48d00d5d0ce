package cl

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/source"
)

// Build compiles OpenCL C for the context's devices. A compiler's complaint is a *[BuildError].
//
// Results are cached on disk, in the folder that GOCL_CACHE names or else under [os.UserCacheDir].
// GOCL_CACHE=off turns that off.
func (c *Context) Build(ctx context.Context, text string, opts ...BuildOption) (*Program, error) {
	return c.buildSource(ctx, source.Input{Name: sourceName, Text: text}, opts)
}

// BuildFS is like Build, for the named file. Its includes are looked for beside the file that has
// them, then from the root of fsys, then in those given by [Include]. The rest are left to the driver.
// If ctx ends first, the files may still be read after BuildFS has returned.
func (c *Context) BuildFS(ctx context.Context, fsys fs.FS, name string, opts ...BuildOption) (*Program, error) {
	if fsys == nil {
		return nil, fail("build", errNil("file system"))
	}
	return c.buildSource(ctx, source.Input{Name: name, FS: fsys}, opts)
}

// sourceName stands for the file name of a source that has none.
const sourceName = "source"

func (c *Context) buildSource(ctx context.Context, in source.Input, opts []BuildOption) (*Program, error) {
	return c.build(ctx, "build", opts, func(j *job, config *buildConfig) (*program, error) {
		if err := j.addSource(in, config); err != nil {
			return nil, err
		}
		return j.cached()
	})
}

func (j *job) addSource(in source.Input, config *buildConfig) error {
	if err := config.only(textOptions | flagOptions | deviceOptions); err != nil {
		return err
	}
	in.Defines, in.Roots = config.defines, config.roots
	unit, err := source.Load(in)
	if err == nil {
		j.units = append(j.units, unit)
		j.recipe.Sources = append(j.recipe.Sources, progfile.Source{Name: in.Name, Text: unit.Text, Flags: config.flagText()})
	}
	return err
}

// BuildSPIRV builds a SPIR-V module. Its kernels have no signatures, so their arguments must be of
// exactly the right size.
func (c *Context) BuildSPIRV(ctx context.Context, module []byte, opts ...BuildOption) (*Program, error) {
	module = slices.Clone(module)
	return c.build(ctx, "build SPIR-V", opts, func(j *job, config *buildConfig) (*program, error) {
		if err := cmp.Or(config.only(flagOptions|constantOptions|deviceOptions), checkSPIRV(module)); err != nil {
			return nil, err
		}
		j.recipe = progfile.Recipe{SPIRV: module, Flags: config.flagText(), Constants: config.constants}
		return j.cached()
	})
}

// checkSPIRV catches files that are cut or of another kind, on which drivers end the process.
func checkSPIRV(module []byte) error {
	const magic, headerWords, opFunctionEnd = 0x07230203, 5, 56
	if len(module) < 4*headerWords || binary.LittleEndian.Uint32(module) != magic {
		return errors.New("not a little-endian SPIR-V module")
	}
	rest, last := module[4*headerWords:], uint16(0)
	for len(rest) >= 4 {
		size := 4 * int(binary.LittleEndian.Uint16(rest[2:]))
		if size == 0 || size > len(rest) {
			break
		}
		rest, last = rest[size:], binary.LittleEndian.Uint16(rest)
	}
	if len(rest) > 0 || last != opFunctionEnd {
		return errors.New("the SPIR-V module is cut short")
	}
	return nil
}

// BuildBinaries builds a program from a binary for each of some devices, such as [Program.Binary]
// returns. Kernels have signatures only as far as the driver gives them: to keep those, and to be safe
// from a damaged file, use [Program.Save].
func (c *Context) BuildBinaries(ctx context.Context, binaries map[*Device][]byte, opts ...BuildOption) (*Program, error) {
	var devices []*Device
	var data [][]byte
	for _, d := range c.Devices() {
		if b, ok := binaries[d]; ok {
			devices, data = append(devices, d), append(data, slices.Clone(b))
		}
	}
	foreign := len(binaries) - len(devices)
	return c.build(ctx, "build binaries", opts, func(j *job, config *buildConfig) (*program, error) {
		if foreign > 0 || len(devices) == 0 {
			return nil, fmt.Errorf("want binaries for devices of the context, got %d for those and %d for others", len(devices), foreign)
		}
		if err := config.only(flagOptions); err != nil {
			return nil, err
		}
		j.devices, j.recipe.Flags = devices, config.flagText()
		return j.fromForeignBinaries(data)
	})
}

// build runs a job where a deadline can leave it behind, and gives its program to the user.
func (c *Context) build(ctx context.Context, op string, opts []BuildOption, run func(*job, *buildConfig) (*program, error)) (*Program, error) {
	err := live(ctx)
	if err == nil {
		err = c.enter()
	}
	if err != nil {
		return nil, fail(op, err)
	}
	config, err := c.core.configureBuild(opts)
	if err != nil {
		c.leave()
		return nil, fail(op, err)
	}
	type result struct {
		rec *program
		err error
	}
	results := make(chan result)
	go func() {
		var r result
		j := &job{core: c.core, devices: config.devices, op: op}
		c.core.stalling(func() { r.rec, r.err = run(j, config) })
		j.releaseObjects()
		if r.rec != nil {
			r.err = c.core.own(&r.rec.resource)
		}
		c.leave()
		select {
		case results <- r:
		case <-ctx.Done():
			if r.rec != nil {
				r.rec.close()
			}
		}
	}()
	select {
	case r := <-results:
		if r.err == nil {
			return c.wrapProgram(r.rec), nil
		}
		if failure, ok := errors.AsType[*BuildError](r.err); ok {
			return nil, failure
		}
		return nil, fail(op, c.core.check(config.devices[0], r.err))
	case <-ctx.Done():
		return nil, fail(op, ctx.Err())
	}
}
