package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing/fstest"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

func jobs(d *cl.Device) []job {
	list := []job{
		{"buffers", 1000, alive(func(s *scene) io.Closer { return report.Must(cl.NewBuffer[int32](s.c, 16)) })},
		{"queues", 20, alive(func(s *scene) io.Closer { return s.queue() })},
		{"events in flight", 1000, func(s *scene, n int) {
			report.Check(cl.WaitAll(s.ctx, many(n, func(int) *cl.Event { return s.start(s.q) })...))
		}},
		{"events that one launch waits for", 200, func(s *scene, n int) {
			w := cl.Range(1)
			for range n {
				w = w.After(s.start(s.q))
			}
			report.Check(s.queue().Launch(s.k, w, s.word))
		}},
		{"callbacks", 1000, callbacks()},
		{"asynchronous reads", 200, func(s *scene, n int) {
			for range n {
				report.Must(s.word.ReadAsync(s.q, make([]int32, 1)))
			}
		}},
		{"launches behind a user event", 500, held(func(s *scene, q *cl.Queue) { s.start(q) })},
		{"goroutines that wait for held launches", 50, held(func(s *scene, q *cl.Queue) {
			s.start(q)
			go q.Finish(s.ctx) //nolint:errcheck // the context may close first
		})},
		{"kernels in a program", 10, func(s *scene, n int) {
			p := report.Must(s.c.Build(s.ctx, kernels(n)))
			for i := range n {
				report.Must(p.Kernel(fmt.Sprint("k", i)))
			}
		}},
		{"included files", 20, includes},
		{"tasks in a batch", 1000, tasks},
	}
	if cl.WithQueues(cl.OutOfOrder)(d) {
		list = append(list,
			job{"callbacks, out of order", 200, callbacks(cl.OutOfOrder)},
			job{"barriers behind a user event, out of order", 5, held(func(_ *scene, q *cl.Queue) { report.Must(q.Barrier()) }, cl.OutOfOrder)},
			job{"markers behind a user event, out of order", 5, held(func(_ *scene, q *cl.Queue) { report.Must(q.Marker()) }, cl.OutOfOrder)})
	}
	if d.Info().SVMCapabilities != 0 {
		list = append(list, job{"shared virtual buffers", 20, alive(func(s *scene) io.Closer {
			return report.Must(cl.NewBuffer[int32](s.c, 16, cl.SharedVirtual))
		})})
	}
	return list
}

// alive makes all the objects before it closes any.
func alive(create func(*scene) io.Closer) func(*scene, int) {
	return func(s *scene, n int) {
		for _, o := range many(n, func(int) io.Closer { return create(s) }) {
			report.Check(o.Close())
		}
	}
}

func callbacks(opts ...cl.QueueOption) func(*scene, int) {
	return func(s *scene, n int) {
		var all sync.WaitGroup
		all.Add(n)
		q := s.queue(opts...)
		for range n {
			s.start(q).OnComplete(func(err error) { report.Check(err); all.Done() })
		}
		all.Wait()
	}
}

// held enqueues on a queue that an unset user event holds up.
func held(enqueue func(*scene, *cl.Queue), opts ...cl.QueueOption) func(*scene, int) {
	return func(s *scene, n int) {
		q, gate := s.queue(opts...), report.Must(s.c.NewUserEvent())
		s.start(q, gate.Event)
		for range n {
			enqueue(s, q)
		}
		report.Check(gate.Complete())
		report.Check(q.Finish(s.ctx))
	}
}

// kernels returns a source that no driver has in its cache.
func kernels(n int) string {
	return strings.Join(many(n, func(i int) string {
		return fmt.Sprintf("kernel void k%d(global long *a) { a[%[1]d] = %d; }\n", i, time.Now().UnixNano())
	}), "")
}

func includes(s *scene, n int) {
	files, main := fstest.MapFS{}, new(strings.Builder)
	for i := range n {
		files[fmt.Sprint(i, ".h")] = &fstest.MapFile{Data: fmt.Appendf(nil, "#pragma once\n#define M%d 1\n", i)}
		fmt.Fprintf(main, "#include \"%d.h\"\n", i)
	}
	report.Must(s.c.Build(s.ctx, main.String()+kernels(1), cl.Include(files)))
}

func tasks(s *scene, n int) {
	set := report.Must(pool.NewSet(s.q.Device()))
	defer set.Close()
	p := report.Must(pool.New(s.ctx, set, func(context.Context, *cl.Queue) (int, error) { return 0, nil }, pool.Queues(2)))
	defer p.Close()
	report.Must(pool.Map(s.ctx, p, slices.Repeat([]int{1}, n), func(_ context.Context, _ *cl.Queue, _, i int) (int, error) { return i, nil }))
}
