package cl

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/source"
)

// A Compiled is an object: a compiled source that is not linked yet. It is safe for concurrent use.
type Compiled struct{ p *Program }

// Compile compiles a source whose functions other objects may call, or define. See [Context.Link].
func (c *Context) Compile(ctx context.Context, text string, opts ...BuildOption) (*Compiled, error) {
	return c.compile(ctx, source.Input{Name: sourceName, Text: text}, opts)
}

// CompileFS is like Compile, for a file as [Context.BuildFS] takes it.
func (c *Context) CompileFS(ctx context.Context, fsys fs.FS, name string, opts ...BuildOption) (*Compiled, error) {
	if fsys == nil {
		return nil, fail("compile", errNil("file system"))
	}
	return c.compile(ctx, source.Input{Name: name, FS: fsys}, opts)
}

func (c *Context) compile(ctx context.Context, in source.Input, opts []BuildOption) (*Compiled, error) {
	p, err := c.build(ctx, "compile", opts, func(j *job, config *buildConfig) (*program, error) {
		if err := j.addSource(in, config); err != nil {
			return nil, err
		}
		handle, err := j.compileSource(0, "", false)
		if err != nil {
			return nil, err
		}
		return j.newProgram(handle, nil, j.logs(handle, j.units[0])), nil
	})
	if err != nil {
		return nil, err
	}
	return &Compiled{p}, nil
}

// Link makes a program of objects, for the devices that they were all compiled for unless [ForDevices]
// names fewer. Its flags are the linker's. The objects can be linked again, or closed.
func (c *Context) Link(ctx context.Context, objects []*Compiled, opts ...BuildOption) (*Program, error) {
	objects = slices.Clone(objects)
	return c.build(ctx, "link", opts, func(j *job, config *buildConfig) (*program, error) {
		if len(objects) == 0 {
			return nil, errors.New("there are no objects")
		}
		if err := config.only(flagOptions | deviceOptions); err != nil {
			return nil, err
		}
		j.recipe.Linked, j.recipe.Flags = true, config.flagText()
		for _, o := range objects {
			if err := j.addObject(orZero(o).p); err != nil {
				return nil, err
			}
		}
		if len(j.devices) == 0 {
			return nil, errors.New("the objects were not compiled for the same device")
		}
		return j.cached()
	})
}

func (j *job) addObject(p *Program) error {
	if err := p.enter("object"); err != nil {
		return err
	}
	defer p.leave()
	if p.rec.core != j.core {
		return errForeign("object")
	}
	if err := raw.RetainProgram(p.rec.handle); err != nil {
		return err
	}
	j.objects = append(j.objects, p.rec.handle)
	j.units = append(j.units, p.rec.units...)
	j.recipe.Sources = append(j.recipe.Sources, p.rec.recipe.Sources...)
	j.devices = slices.DeleteFunc(slices.Clone(j.devices), func(d *Device) bool { return !slices.Contains(p.rec.devices, d) })
	return nil
}

// Logs returns what the compiler said on each device.
func (o *Compiled) Logs() []BuildLog { return orZero(o).p.Logs() }

// Raw returns a handle that is valid until o is closed or collected, or 0 if it is closed.
func (o *Compiled) Raw() raw.Program { return orZero(o).p.Raw() }

// Close frees the object.
func (o *Compiled) Close() error { return orZero(o).p.Close() }

// Closed reports whether the object or its context has been closed.
func (o *Compiled) Closed() bool { return orZero(o).p.Closed() }

func (o *Compiled) String() string { return describe("compiled object", o.Closed()) }
