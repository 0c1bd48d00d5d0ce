// Growth checks that ten times the objects, commands or tasks take about ten times as long, on the device
// that cl.Open picks.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

// A job is done with n, 10n and 100n items.
type job struct {
	name string
	n    int
	run  func(s *scene, n int)
}

// A scene is a fresh context for one run of a job.
type scene struct {
	ctx  context.Context
	c    *cl.Context
	q    *cl.Queue
	k    *cl.Kernel
	word *cl.Buffer[int32]
}

const source = "kernel void one(global int *a) { a[0] = 1; }"

func main() {
	only := flag.String("only", "", "run the jobs whose names match this `regexp`")
	flag.Parse()
	report.Check(os.Setenv("GOCL_CACHE", "off"))
	c := report.Must(cl.Open())
	d := c.Devices()[0]
	defer c.Close()
	fmt.Printf("## %v, driver %s\n", d, d.Info().DriverVersion)
	report.Table("The time for each item", "Items", "n", "Of n", "Of 10n", "Of 100n", "At most 3 times the least")
	for _, j := range jobs(d) {
		if report.Must(regexp.MatchString(*only, j.name)) {
			small, middle, large := min(j.time(d, j.n), j.time(d, j.n)), j.time(d, 10*j.n), j.time(d, 100*j.n)
			report.Row(j.name, j.n, small, middle, large, report.Verdict(large <= 3*min(small, middle)))
		}
	}
}

// time returns the time for each item.
func (j job) time(d *cl.Device, n int) time.Duration {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c := report.Must(cl.NewContext([]*cl.Device{d}))
	defer c.Close()
	s := &scene{ctx, c, c.Queue(), report.Must(report.Must(c.Build(ctx, source)).Kernel("one")), report.Must(cl.NewBuffer[int32](c, 1))}
	report.Check(s.start(s.q).Wait(ctx))
	start := time.Now()
	j.run(s, n)
	report.Check(s.q.Finish(ctx))
	return time.Since(start) / time.Duration(n)
}

func (s *scene) start(q *cl.Queue, after ...*cl.Event) *cl.Event {
	return report.Must(q.Start(s.k, cl.Range(1).After(after...), s.word))
}

func (s *scene) queue(opts ...cl.QueueOption) *cl.Queue {
	return report.Must(s.c.NewQueue(s.q.Device(), opts...))
}

func many[T any](n int, f func(i int) T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = f(i)
	}
	return list
}
