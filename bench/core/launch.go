//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
)

const batch = 256

func (b *bench) launches() {
	k := b.kernel("tiny")
	var small [6]*cl.Buffer[float32]
	for i := range small {
		small[i] = report.Must(cl.NewBuffer[float32](b.c, 1))
	}
	// A CPU driver's cost for a launch swings with whether its threads were asleep, so it takes many turns.
	defer func(rounds int) { report.Rounds = rounds }(report.Rounds)
	report.Rounds *= 9
	if b.onBus {
		defer b.shareOneCore()()
	}
	report.Table("Launch with 4 arguments, in batches of 256", "Arguments", "C", "C's calls from Go", "gocl", "Ratio", "Allocations", "Target")
	for changing, name := range []string{"the same", "all changing"} {
		launch := func(i int) {
			set := small[changing*(i%2)*3:]
			report.Check(b.q.Launch(k, cl.Range(1), set[0], set[1], set[2], 1000+changing*i))
		}
		t := report.Compare(b.peer.Trial("launch", changing), report.Timed(func() {
			for i := range batch {
				launch(i)
			}
			report.Check(b.q.Finish(context.Background())) // a wait that can be cancelled is timed below
		}), b.rawLaunches(k, small, changing))
		i := 0
		allocations := testing.AllocsPerRun(batch, func() { i++; launch(i) })
		report.Check(b.q.Finish(b.ctx))
		limit := [...]float64{map[bool]float64{true: 1.10, false: 1.15}[b.onBus], 1.25}[changing]
		ratio := report.Ratio(t[1], t[0])
		report.Row(name, t[0]/batch, t[2]/batch, t[1]/batch, ratio, int(allocations), fmt.Sprint(limit, ": ", report.Verdict(ratio <= limit && allocations == 0)))
	}
}

// rawLaunches makes the C program's very calls through package raw, which is the floor for any Go binding.
func (b *bench) rawLaunches(k *cl.Kernel, buffers [6]*cl.Buffer[float32], changing int) report.Trial {
	q, mems, n, one := report.Must(b.c.NewQueue(b.q.Device())), new([6]raw.Mem), new(int32), new(uintptr(1))
	for i := range mems {
		mems[i] = report.Must(buffers[i].Raw())
	}
	return report.Timed(func() {
		queue, kernel := q.Raw(), report.Must(k.Raw())
		for i := range batch {
			*n = int32(1000 + changing*i)
			for a := range 3 {
				report.Check(raw.SetKernelArg(kernel, uint32(a), 8, unsafe.Pointer(&mems[changing*(i%2)*3+a])))
			}
			report.Check(raw.SetKernelArg(kernel, 3, 4, unsafe.Pointer(n)))
			report.Check(raw.EnqueueNDRangeKernel(queue, kernel, 1, nil, one, nil, 0, nil, nil))
		}
		report.Check(raw.Finish(queue))
		runtime.KeepAlive(buffers)
	})
}

// shareOneCore makes both programs launch from the same core. The cores of a shared machine differ in
// speed by more than the programs do.
func (b *bench) shareOneCore() (undo func()) {
	runtime.LockOSThread()
	var allowed, one unix.CPUSet
	report.Check(unix.SchedGetaffinity(0, &allowed))
	core := 0
	for !allowed.IsSet(core) {
		core++
	}
	one.Set(core)
	report.Check(unix.SchedSetaffinity(0, &one))
	b.peer.Trial("core", core)(1)
	return func() {
		b.peer.Trial("core", core)(0)
		report.Check(unix.SchedSetaffinity(0, &allowed))
		runtime.UnlockOSThread()
	}
}

// compared prints a row for a time that may be 10 µs or 10% over C's, whichever is more.
func compared(name any, c, gocl time.Duration) {
	report.Row(name, c, gocl, report.Ratio(gocl, c), report.Verdict(gocl <= c+max(10*time.Microsecond, c/10)))
}

func processorTime() time.Duration {
	var u syscall.Rusage
	report.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func (b *bench) waits() {
	units := b.q.Device().Info().MaxComputeUnits
	k, state := b.kernel("spin"), report.Must(cl.NewBuffer[uint32](b.c, units))
	launch := func(steps int) report.Trial {
		return report.Timed(func() {
			report.Check(b.q.Launch(k, cl.Range(units).Group(1), state, steps))
			report.Check(b.q.Finish(b.ctx))
		})
	}
	const probe = 4_000_000
	perStep := float64(report.Compare(launch(probe))[0]) / probe

	report.Table("A launch on every compute unit, and its wait", "Kernel", "C", "gocl", "Ratio", "+10 µs or 10%")
	for _, micros := range []int{0, 10, 30, 100, 300, 1000, 3000, 10000} {
		d := time.Duration(micros) * time.Microsecond
		steps := int(float64(d) / perStep)
		t := report.Compare(b.peer.Trial("wait", steps), launch(steps))
		compared(fmt.Sprint(d), t[0], t[1])
	}
	if b.onBus {
		steps, before := int(float64(400*time.Millisecond)/perStep), processorTime()
		took := launch(steps)(3)
		share := 100 * report.Ratio(processorTime()-before, took)
		report.Table("Share of a core while a kernel runs", "Kernel", "C, %", "gocl, %", "At most 10%")
		report.Row(took/3, 100*report.Ratio(b.peer.Trial("wait-cpu", steps)(1), took/3), share, report.Verdict(share <= 10))
	}
}

func (b *bench) requests() {
	k := b.kernel("number")
	report.Table("A whole request: make a zeroed buffer, launch, read, close", "Size", "C", "gocl", "Ratio", "+10 µs or 10%")
	for size := 4 << 10; size <= 64<<20; size *= 4 {
		host := make([]uint32, size/4)
		t := report.Compare(b.peer.Trial("request", size), report.Timed(func() {
			buffer := report.Must(cl.NewBuffer[uint32](b.c, len(host)))
			report.Check(b.q.Launch(k, cl.Range(len(host)), buffer))
			report.Check(buffer.Read(b.ctx, b.q, host))
			report.Check(buffer.Close())
		}))
		if int(host[len(host)-1]) != len(host)-1 {
			log.Fatal("a request gave a wrong result")
		}
		compared(report.Bytes(size), t[0], t[1])
	}
}
