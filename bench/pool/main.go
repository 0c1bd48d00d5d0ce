// Pool measures what a pool adds to a task, and what more devices and more queues gain.
package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

var ctx = context.Background()

func main() {
	devices := report.Must(pool.Devices())
	overhead(devices[0])
	cpu := slices.IndexFunc(devices, cl.OfType(cl.CPU))
	gpu := slices.IndexFunc(devices, func(d *cl.Device) bool { return d.Type() == cl.GPU })
	report.Table("More devices and queues", "Job", "Before", "Time", "After", "Time", "Speed-up", "Target", "")
	var missing []string
	if cpu < 0 || !subDevices(devices[cpu]) {
		missing = append(missing, "two sub-devices, for want of a CPU that splits")
	}
	if gpu >= 0 {
		overlap(devices[gpu])
	} else {
		missing = append(missing, "two queues, for want of a GPU")
	}
	if gpu >= 0 && cpu >= 0 {
		withCPU(devices[gpu], devices[cpu])
	} else {
		missing = append(missing, "GPU and CPU, for want of both")
	}
	fmt.Println()
	for _, d := range devices {
		fmt.Println("- Device:", d)
	}
	for _, what := range missing {
		fmt.Println("- Not measured:", what)
	}
}

func overhead(d *cl.Device) {
	const batch, target = 1000, 5 * time.Microsecond
	p, done := job{values: 1}.open(report.Must(pool.NewSet(d)), 1)
	defer done()
	limited, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	inputs, futures := make([]int, batch), make([]*pool.Future[int], batch)
	task := func(context.Context, *cl.Queue, *worker) (int, error) { return 0, nil }
	each := func(context.Context, *cl.Queue, *worker, int) (int, error) { return 0, nil }
	oneByOne := func(ctx context.Context) func() {
		return func() {
			for range batch {
				report.Must(report.Must(pool.Submit(ctx, p, task)).Wait(ctx))
			}
		}
	}

	report.Table("What the pool adds to a task", "Empty tasks", "Each", "Target", "")
	for _, way := range []struct {
		name string
		run  func()
	}{
		{"Submit and Wait, one by one", oneByOne(ctx)},
		{"The same with a deadline", oneByOne(limited)},
		{"Submit all, then Wait", func() {
			for i := range futures {
				futures[i] = report.Must(pool.Submit(ctx, p, task))
			}
			for _, f := range futures {
				report.Must(f.Wait(ctx))
			}
		}},
		{"Map", func() { report.Must(pool.Map(ctx, p, inputs, each)) }},
		{"Stream", func() {
			for _, err := range pool.Stream(ctx, p, slices.Values(inputs), each) {
				report.Check(err)
			}
		}},
	} {
		took := report.Compare(report.Timed(way.run))[0] / batch
		report.Row(way.name, took, "under 5 µs", report.Verdict(took < target))
	}
}

// A lineup is a set, and the number of queues on each of its devices.
type lineup struct {
	name   string
	set    *pool.Set
	queues int
}

func lineupOf(name string, queues int, devices ...*cl.Device) lineup {
	return lineup{name, report.Must(pool.NewSet(devices...)), queues}
}

func compare(j job, before, after lineup, target float64) {
	a, closeA := j.open(before.set, before.queues)
	defer closeA()
	b, closeB := j.open(after.set, after.queues)
	defer closeB()
	times := report.Compare(j.trial(a), j.trial(b))
	gain := report.Ratio(times[0], times[1])
	report.Row(j.String(), before.name, times[0], after.name, times[1], gain, target, report.Verdict(gain >= target))
}

func subDevices(cpu *cl.Device) (measured bool) {
	parts, err := cpu.SplitEqually(1)
	if err != nil || len(parts) < 2 {
		return false
	}
	// Neighbours may be two threads of one core.
	one, other := parts[0], parts[len(parts)-1]
	compare(job{tasks: 64, values: 1 << 12, rounds: 500}, lineupOf("one core", 1, one), lineupOf("two cores", 1, one, other), 1.7)
	return true
}

// overlap uses a job whose kernel takes as long as its transfers.
func overlap(gpu *cl.Device) {
	moving := job{tasks: 4, values: 16 << 20}
	working := moving
	working.rounds = 1000
	p, done := moving.open(report.Must(pool.NewSet(gpu)), 1)
	times := report.Compare(moving.trial(p), working.trial(p))
	done()
	working.tasks = 64
	working.rounds = int(float64(working.rounds) * report.Ratio(times[0], max(times[1]-times[0], times[0]/100)))
	compare(working, lineupOf("one queue", 1, gpu), lineupOf("two queues", 2, gpu), 1.5)
}

func withCPU(gpu, cpu *cl.Device) {
	report.Rounds = 5
	for _, streamed := range []bool{false, true} {
		long := job{tasks: 2000, values: 1 << 18, rounds: 2000, streamed: streamed}
		compare(long, lineupOf("GPU", 1, gpu), lineupOf("GPU and CPU", 1, gpu, cpu), 1/1.05)
	}
}
