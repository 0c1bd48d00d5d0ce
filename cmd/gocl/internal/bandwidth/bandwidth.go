// Package bandwidth times transfers to, from and within a device, and checks what arrives.
package bandwidth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gocl/gocl/cl"
)

// Config says what to measure.
type Config struct {
	Sizes  []Size
	Pinned bool // the host's side is pinned memory, not an ordinary slice
	Mapped bool // the host copies to and from a mapping, instead of calling read and write
	// Duration is the least time that each transfer is repeated for.
	Duration time.Duration
}

// A Result holds the rates at one size, in GB/s. Those named Driver are of the plain driver call.
type Result struct {
	Bytes              Size    `json:"bytes"`
	HostToDevice       float64 `json:"hostToDevice"`
	HostToDeviceDriver float64 `json:"hostToDeviceDriver"`
	DeviceToHost       float64 `json:"deviceToHost"`
	DeviceToHostDriver float64 `json:"deviceToHostDriver"`
	DeviceToDevice     float64 `json:"deviceToDevice"` // each byte counts twice: read and written
}

// Series names the values of [Result.Rates].
var Series = [...]string{"host to device", "host to device, driver", "device to host", "device to host, driver", "device to device"}

// Rates returns the rates in the order of [Series].
func (r Result) Rates() [len(Series)]float64 {
	return [...]float64{r.HostToDevice, r.HostToDeviceDriver, r.DeviceToHost, r.DeviceToHostDriver, r.DeviceToDevice}
}

// Run measures on the context's first device, and calls progress after each of the Series at each size.
func Run(ctx context.Context, c *cl.Context, config Config, progress func()) (results []Result, err error) {
	largest := int(slices.Max(config.Sizes))
	r := rig{Config: config, q: c.Queue(), random: rand.NewChaCha8([32]byte{}), progress: progress}
	for _, b := range []**cl.Buffer[byte]{&r.device, &r.other} {
		if *b, err = cl.NewBuffer[byte](c, largest); err != nil {
			return nil, err
		}
		defer (*b).Close()
	}
	// A queue whose handle is in use waits differently, so the driver's calls get their own.
	plain, err := c.NewQueue(r.q.Device())
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	r.driver.queue = plain.Raw()
	if r.driver.mem, err = r.device.Raw(); err != nil {
		return nil, err
	}
	r.want = make([]byte, largest)
	sweep := func(host []byte) error {
		r.host = host
		// The first large transfer sets up staging memory, which would slow down a size in mid-sweep.
		if err := errors.Join(r.device.Write(ctx, r.q, host), r.device.Read(ctx, r.q, host)); err != nil {
			return err
		}
		for _, size := range config.Sizes {
			result, err := r.measure(ctx, int(size))
			if err != nil {
				return err
			}
			results = append(results, result)
		}
		return nil
	}
	if !config.Pinned {
		err = sweep(make([]byte, largest))
		return results, err
	}
	pinned, err := cl.NewBuffer[byte](c, largest, cl.Pinned)
	if err != nil {
		return nil, err
	}
	defer pinned.Close()
	err = pinned.Map(ctx, r.q, cl.MapReadWrite, sweep)
	return results, err
}

// A rig is the memory that transfers go between.
type rig struct {
	Config
	q             *cl.Queue
	driver        driver
	device, other *cl.Buffer[byte]
	host, want    []byte
	random        *rand.ChaCha8
	progress      func()
}

// An end is where a transfer starts or arrives: a buffer, or the host if that is nil.
type end = *cl.Buffer[byte]

type transfer struct {
	from, to end
	move     func() error
}

func (r *rig) measure(ctx context.Context, n int) (Result, error) {
	device, deviceErr := r.device.Slice(0, n)
	other, otherErr := r.other.Slice(0, n)
	if err := errors.Join(deviceErr, otherErr); err != nil {
		return Result{}, err
	}
	var rates [len(Series)]float64
	for i, t := range r.transfers(ctx, device, other, r.host[:n]) {
		elapsed, err := r.time(ctx, t, n)
		if err != nil {
			return Result{}, fmt.Errorf("bandwidth: move %v, %s: %w", Size(n), Series[i], err)
		}
		rates[i] = float64(n) / float64(elapsed.Nanoseconds())
		r.progress()
	}
	return Result{Size(n), rates[0], rates[1], rates[2], rates[3], 2 * rates[4]}, nil
}

// transfers returns one for each of the Series.
func (r *rig) transfers(ctx context.Context, device, other end, host []byte) [len(Series)]transfer {
	up := func() error { return device.Write(ctx, r.q, host) }
	down := func() error { return device.Read(ctx, r.q, host) }
	plainUp, plainDown := r.driver.write, r.driver.read
	if r.Mapped {
		up = func() error {
			return device.Map(ctx, r.q, cl.MapOverwrite, func(m []byte) error { copy(m, host); return nil })
		}
		down = func() error {
			return device.Map(ctx, r.q, cl.MapRead, func(m []byte) error { copy(host, m); return nil })
		}
		plainUp, plainDown = r.driver.writeMapped, r.driver.readMapped
	}
	return [...]transfer{
		{nil, device, up},
		{nil, device, func() error { return plainUp(host) }},
		{device, nil, down},
		{device, nil, func() error { return plainDown(host) }},
		{device, other, func() error {
			copied, err := other.CopyFrom(r.q, device)
			if err != nil {
				return err
			}
			return copied.Wait(ctx)
		}},
	}
}

// time returns the median time of a transfer, after one to warm up. It moves bytes that no earlier
// transfer has moved, so one that does nothing is found out.
func (r *rig) time(ctx context.Context, t transfer, n int) (time.Duration, error) {
	const leastRuns = 1 + 3
	host, want := r.host[:n], r.want[:n]
	r.scramble(want)
	if t.from == nil {
		copy(host, want)
	} else if err := t.from.Write(ctx, r.q, want); err != nil {
		return 0, err
	}
	var times []time.Duration
	for begin := time.Now(); len(times) < leastRuns || time.Since(begin) < r.Duration; {
		start := time.Now()
		if err := t.move(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
		if err := ctx.Err(); err != nil {
			return 0, err
		}
	}
	if t.to != nil {
		clear(host)
		if err := t.to.Read(ctx, r.q, host); err != nil {
			return 0, err
		}
	}
	if !bytes.Equal(host, want) {
		return 0, errors.New("the data that arrived differs from what was sent")
	}
	return typical(times[1:]), nil
}

// typical returns the median, or the mean if the clock is too coarse to see a single run.
func typical(times []time.Duration) time.Duration {
	slices.Sort(times)
	if median := times[len(times)/2]; median > 0 {
		return median
	}
	var total time.Duration
	for _, t := range times {
		total += t
	}
	return max(1, total/time.Duration(len(times)))
}

// scramble fills b with new bytes. Their period is prime, so a chunk in the wrong place shows.
func (r *rig) scramble(b []byte) {
	const period = 4099
	n, _ := r.random.Read(b[:min(len(b), period)])
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}
