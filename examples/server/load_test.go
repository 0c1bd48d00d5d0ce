package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

const clients = 200

// A crowd is clients that each have a picture of their own. A tenth of them give up early.
type crowd struct {
	site
	samples                  []sample
	right, refused, departed atomic.Int64
}

func newCrowd(t testing.TB, width, height int) *crowd {
	c := &crowd{site: start(t, roomy)}
	transport, _ := c.Client().Transport.(*http.Transport)
	transport.MaxIdleConnsPerHost = clients
	for i := range clients {
		c.samples = append(c.samples, newSample(i, width, height))
	}
	return c
}

// wave has every client send its picture at once, and try again while it is refused. It returns the live
// heap afterwards.
func (c *crowd) wave(t testing.TB) (heap int) {
	g, ctx := errgroup.WithContext(t.Context())
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for i, s := range c.samples {
		g.Go(func() error {
			if i%10 == 0 {
				return c.giveUp(ctx, s, i%20 == 0)
			}
			return c.insist(ctx, s)
		})
	}
	testenv.Check(t, g.Wait())
	c.Client().CloseIdleConnections()
	c.awaitRequests(t, 0)
	testenv.Check(t, c.pool.Finish(t.Context()))
	return liveHeap()
}

func liveHeap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties sync.Pools
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func (c *crowd) insist(ctx context.Context, s sample) error {
	for ; ; time.Sleep(100 * time.Millisecond) {
		a, err := post(ctx, c.Client(), c.URL, "", bytes.NewReader(s.file))
		if err != nil {
			return err
		}
		if a.status != http.StatusServiceUnavailable {
			c.right.Add(1)
			return a.matches(s)
		}
		c.refused.Add(1)
	}
}

// giveUp hangs up half way through the upload, or just after it.
func (c *crowd) giveUp(ctx context.Context, s sample, halfWay bool) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.Listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	sent := s.file
	if halfWay {
		sent = sent[:len(sent)/2]
	}
	_, err = fmt.Fprintf(conn, "POST /edges HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(s.file), sent)
	time.Sleep(2 * time.Millisecond)
	c.departed.Add(1)
	return err
}

func TestCrowd(t *testing.T) {
	c := newCrowd(t, 16, 12)
	release := c.occupy(t) // so that the first wave is sure to be too much
	go func() {
		testenv.Eventually(func() bool { return c.refused.Load() > 0 })
		release()
	}()
	const waves = 5
	before := c.wave(t)
	for range waves - 1 {
		c.wave(t)
	}
	// Keeping a request's goroutine, connection or encoder would cost far more than a kilobyte.
	if !testenv.Eventually(func() bool { return liveHeap()-before < waves*clients*1024 }) {
		t.Errorf("the heap grew from %d to %d bytes", before, liveHeap())
	}
	if n := c.right.Load(); n != waves*clients*9/10 || c.departed.Load() != waves*clients/10 || c.refused.Load() == 0 {
		t.Errorf("%d right, %d refused, %d gave up", n, c.refused.Load(), c.departed.Load())
	}
	// A context keeps a few closed buffers for reuse.
	if live := testdriver.Live(); live["event"] > 0 || live["memory"] > 32+2*c.pool.Workers() {
		t.Errorf("the driver still has %v", live)
	}
}

// BenchmarkCrowd shows the memory over many waves. The clients' share of it is constant.
func BenchmarkCrowd(b *testing.B) {
	c := newCrowd(b, 320, 240)
	first := c.wave(b)
	last, resident := first, residentMB()
	for b.Loop() {
		last = c.wave(b)
	}
	b.ReportMetric(float64(b.N*clients*9/10)/b.Elapsed().Seconds(), "answers/s")
	b.ReportMetric(float64(c.refused.Load())/float64(b.N+1), "503s/wave")
	b.ReportMetric(float64(first)/1e6, "first-heap-MB")
	b.ReportMetric(float64(last)/1e6, "last-heap-MB")
	b.ReportMetric(resident, "first-resident-MB")
	b.ReportMetric(residentMB(), "last-resident-MB")
}

// residentMB returns the process's memory, the driver's included, or 0 where it cannot tell.
func residentMB() float64 {
	debug.FreeOSMemory()
	var size, pages int
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return float64(pages*os.Getpagesize()) / 1e6
}
