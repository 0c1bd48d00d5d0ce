package pool

import (
	"context"
	"io/fs"
	"sync"

	"github.com/gocl/gocl/cl"
)

// Kernels is a ready-made state: one program, whose kernels it offers by name. It is safe for concurrent
// use. To add buffers, embed it in a state of your own.
type Kernels struct {
	program *cl.Program
	queue   *cl.Queue
	byName  sync.Map // string to *cl.Kernel
}

// Build returns a set-up that builds a source for each worker, as [cl.Context.Build] does.
func Build(source string, opts ...cl.BuildOption) Setup[*Kernels] {
	return func(ctx context.Context, q *cl.Queue) (*Kernels, error) {
		program, err := q.Context().Build(ctx, source, opts...)
		return newKernels(q, program, err)
	}
}

// BuildFS is like [Build], for a file as [cl.Context.BuildFS] takes it.
func BuildFS(fsys fs.FS, name string, opts ...cl.BuildOption) Setup[*Kernels] {
	return func(ctx context.Context, q *cl.Queue) (*Kernels, error) {
		program, err := q.Context().BuildFS(ctx, fsys, name, opts...)
		return newKernels(q, program, err)
	}
}

func newKernels(q *cl.Queue, program *cl.Program, err error) (*Kernels, error) {
	if err != nil {
		return nil, err
	}
	return &Kernels{program: program, queue: q}, nil
}

// Kernel returns the kernel of that name, the same one each time.
func (k *Kernels) Kernel(name string) (*cl.Kernel, error) {
	if k == nil {
		return nil, fail("find kernel", errNil("state"))
	}
	known, ok := k.byName.Load(name)
	if !ok {
		kernel, err := k.program.Kernel(name)
		if err != nil {
			return nil, err
		}
		known, _ = k.byName.LoadOrStore(name, kernel)
	}
	kernel, _ := known.(*cl.Kernel)
	return kernel, nil
}

// Launch enqueues the kernel of that name on the worker's queue, as [cl.Queue.Launch] does.
func (k *Kernels) Launch(name string, w cl.Work, args ...any) error {
	kernel, err := k.Kernel(name)
	if err != nil {
		return err
	}
	return k.queue.Launch(kernel, w, args...)
}

// Close closes the program. The pool calls it.
func (k *Kernels) Close() error {
	if k == nil {
		return nil
	}
	return k.program.Close()
}
