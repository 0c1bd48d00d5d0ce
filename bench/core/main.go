//go:build linux

// Core times package cl beside a plain C program that makes the same driver calls, on the device that
// cl.Open picks. It needs cc and the OpenCL headers.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

var (
	//go:embed kernels.cl
	source string
	//go:embed peer
	peerFiles embed.FS
)

// A bench is what all the trials share. Its context.Context can be cancelled, as a server's would be.
type bench struct {
	ctx     context.Context
	c       *cl.Context
	q       *cl.Queue
	program *cl.Program
	peer    *report.Peer
	onBus   bool // the device does not share the host's memory
	largest int
	pinned  map[string]time.Duration // C's times for 1 GiB
}

func main() {
	only := flag.String("only", "", "run the parts whose names match this `regexp`: launch, wait, request, transfer, other, build, calls, pictures")
	largest := flag.Int("largest", 0, "the largest transfer, in `MiB` (default 8192 on a discrete GPU, and else 1024)")
	flag.IntVar(&report.Rounds, "rounds", report.Rounds, "the number of turns of each trial")
	flag.DurationVar(&report.Turn, "turn", report.Turn, "the least `time` of a turn")
	flag.Parse()

	cache := report.Must(os.MkdirTemp("", "gocl-bench-"))
	defer os.RemoveAll(cache)
	report.Check(os.Setenv("GOCL_CACHE", cache))
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c := report.Must(cl.Open())
	defer c.Close()
	d := c.Devices()[0]
	b := &bench{ctx: ctx, c: c, q: c.Queue(), program: report.Must(c.Build(ctx, source)), onBus: !d.Info().HostUnifiedMemory}
	if b.largest = *largest << 20; b.largest == 0 {
		b.largest = map[bool]int{true: 8 << 30, false: 1 << 30}[b.onBus]
	}
	b.largest = min(b.largest, d.Info().MaxMemAllocSize, d.Info().GlobalMemSize/8)
	b.peer = report.Must(report.StartPeer(peerFiles, []string{"cc", "-O2", "-pthread", "-o", "plain", "peer/peer.c", "-l:libOpenCL.so.1"},
		"./plain", strconv.Itoa(d.Platform().Index()), strconv.Itoa(d.Index()), source))
	defer b.peer.Close()

	fmt.Printf("## %v, driver %s\n", d, d.Info().DriverVersion)
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"launch", b.launches}, {"wait", b.waits}, {"request", b.requests}, {"transfer", b.transfers},
		{"other", b.otherTransfers}, {"build", b.builds}, {"calls", b.calls}, {"pictures", b.pictures},
	} {
		if report.Must(regexp.MatchString(*only, part.name)) {
			part.run()
		}
	}
}

func (b *bench) kernel(name string) *cl.Kernel { return report.Must(b.program.Kernel(name)) }
