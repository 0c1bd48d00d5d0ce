package algo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/gocl/gocl/cl"
)

//go:embed kernels/*.cl
var files embed.FS

// A recipe says how to build one program.
type recipe struct {
	file string
	shape
	macros  string // see defines
	user    expression
	doubles bool
}

// defines turns names and values, in turn, into the text that sets them.
func defines(lists ...[]string) string {
	var b strings.Builder
	for _, list := range lists {
		for i := 0; i < len(list); i += 2 {
			b.WriteString("#define " + list[i] + " " + list[i+1] + "\n")
		}
	}
	return b.String()
}

// text puts the user's function first, where none of our macros can touch it.
func (r recipe) text() string {
	var pragma string
	if r.doubles {
		pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
	}
	return pragma + r.user.function() + defines([]string{
		"CHUNKS", flag(r.chunks), "PTX", flag(r.ptx), "LOOKBACK", flag(r.lookBack), "THREADS", fmt.Sprint(r.threads), "ROWS", fmt.Sprint(r.rows),
		"AHEAD", fmt.Sprint(r.ahead),
	}) + r.macros + `#include "kernels/` + r.file + "\"\n"
}

// A program is built by its first user's goroutine, which goes on if that user gives up.
type program struct {
	shape
	built   chan struct{}
	source  *cl.Program
	kernels map[string]*cl.Kernel
	err     error
	used    uint64
}

type programKey struct {
	recipe
	device *cl.Device
}

// maxPrograms bounds what a stream of ever new expressions can hold on to.
const maxPrograms = 512

type programs struct {
	c *cl.Context

	mu    sync.Mutex
	all   map[programKey]*program
	clock uint64
}

func (ps *programs) get(ctx context.Context, d *cl.Device, r recipe) (*program, error) {
	key := programKey{r, d}
	ps.mu.Lock()
	p := ps.all[key]
	if p == nil {
		ps.makeRoom()
		p = &program{shape: r.shape, built: make(chan struct{})}
		ps.all[key] = p
		go ps.build(key, p)
	}
	ps.clock++
	p.used = ps.clock
	ps.mu.Unlock()
	select {
	case <-p.built:
		return p, p.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// makeRoom forgets the program that was used longest ago. The collector frees it when no call has it.
func (ps *programs) makeRoom() {
	if len(ps.all) < maxPrograms {
		return
	}
	var oldest programKey
	for key, p := range ps.all {
		if old := ps.all[oldest]; old == nil || p.used < old.used {
			oldest = key
		}
	}
	delete(ps.all, oldest)
}

func (ps *programs) build(key programKey, p *program) {
	defer close(p.built)
	source, err := ps.c.Build(context.Background(), key.text(),
		cl.Include(files), cl.Include(fs.FS(key.user)), cl.ForDevices(key.device), cl.NoWarnings)
	var kernels []*cl.Kernel
	if err == nil {
		kernels, err = source.Kernels()
	}
	p.kernels = map[string]*cl.Kernel{}
	for _, k := range kernels {
		p.kernels[k.Name()] = k
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if p.source, p.err = source, key.user.explain(err); err != nil {
		delete(ps.all, key)
		_ = source.Close()
	}
}

func (ps *programs) close() error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var errs []error
	for _, p := range ps.all {
		errs = append(errs, p.source.Close())
	}
	return errors.Join(errs...)
}
