// Algo times package algo beside Boost.Compute, PyOpenCL, CUB and slices.Sort, on the device that cl.Open
// picks. Each time is the host's, from the call until the device is done. A peer that is not installed
// is left out, with a note.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

//go:embed peers
var peerFiles embed.FS

type bench struct {
	ctx context.Context
	c   *cl.Context
	q   *cl.Queue
	gpu bool
	// large is the length that fills the device.
	large int
}

func main() {
	only := flag.String("only", "", "run the parts whose names match this `regexp`: peers, streams, types, lengths, keys")
	python := flag.String("python", "/usr/bin/python3", "the `interpreter` that has PyOpenCL")
	chart := flag.String("chart", "", "draw the peers' part in this PNG or SVG `file`")
	flag.IntVar(&report.Rounds, "rounds", 5, "the number of turns of each trial")
	flag.Parse()
	c := report.Must(cl.Open())
	defer c.Close()
	d := c.Devices()[0]
	b := &bench{ctx: context.Background(), c: c, q: c.Queue(), gpu: d.Type() == cl.GPU, large: 1 << 24}
	if b.gpu && d.Info().GlobalMemSize > 24<<30 {
		b.large = 1 << 28
	}
	fmt.Printf("## %v, driver %s\n", d, d.Info().DriverVersion)
	for _, part := range []struct {
		name string
		run  func()
	}{{"peers", func() { b.peers(*python, *chart) }}, {"streams", b.streams}, {"types", b.types}, {"lengths", b.lengths}, {"keys", b.keys}} {
		if report.Must(regexp.MatchString(*only, part.name)) {
			part.run()
			c.FreeScratch()
		}
	}
}

// startPeers returns Boost.Compute, PyOpenCL and CUB, with nil for those that are missing.
func (b *bench) startPeers(python string) (peers [3]*report.Peer) {
	d := b.q.Device()
	platform, device := strconv.Itoa(d.Platform().Index()), strconv.Itoa(d.Index())
	var wg sync.WaitGroup
	start := func(i int, file, build string, run ...string) {
		wg.Go(func() {
			var err error
			if peers[i], err = report.StartPeer(report.Must(fs.Sub(peerFiles, "peers")), strings.Fields(build), run...); err != nil {
				log.Printf("no %s: %.300s", file, err)
			}
		})
	}
	start(0, "boost.cpp", "c++ -O2 -w -o peer boost.cpp -l:libOpenCL.so.1", "./peer", platform, device)
	if err := exec.Command(python, "-c", "import pyopencl").Run(); err != nil {
		log.Printf("no PyOpenCL in %s", python)
	} else {
		start(1, "peer.py", "", python, "peer.py", platform, device)
	}
	if d.HasExtension("cl_nv_device_attribute_query") {
		start(2, "cub.cu", "nvcc -O2 -w -arch=native -o peer cub.cu", "./peer")
	}
	wg.Wait()
	return peers
}

// trial times work, each time after prepare, which may be nil.
func (b *bench) trial(prepare, work func() error) report.Trial {
	return func(n int) (took time.Duration) {
		for range n {
			if prepare != nil {
				report.Check(prepare())
			}
			report.Check(b.q.Finish(b.ctx))
			start := time.Now()
			report.Check(work())
			report.Check(b.q.Finish(b.ctx))
			took += time.Since(start)
		}
		return took
	}
}
