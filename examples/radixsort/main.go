// Radixsort prints how many random keys a second algo.Sort and slices.Sort get through, and checks the order.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
)

func main() {
	most := flag.Int("keys", 1<<24, "the largest `number` of keys")
	flag.Parse()
	if err := run(context.Background(), 32<<10, *most, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, least, most int, out io.Writer) error {
	c, err := cl.Open()
	if err != nil {
		return err
	}
	defer c.Close()
	fmt.Fprintf(out, "%v\n%10s %12s %12s  (millions of keys a second)\n", c.Devices()[0], "keys", "algo.Sort", "slices.Sort")
	for n := least; n <= most; n *= 2 {
		device, host, err := race(ctx, c.Queue(), n)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%10d %12.1f %12.1f\n", n, float64(n)/1e6/device.Seconds(), float64(n)/1e6/host.Seconds())
	}
	return nil
}

// race sorts the same keys on the device and on the host.
func race(ctx context.Context, q *cl.Queue, n int) (device, host time.Duration, err error) {
	keys, err := cl.NewBuffer[uint32](q.Context(), n)
	if err != nil {
		return 0, 0, err
	}
	defer keys.Close()
	want, got := make([]uint32, n), make([]uint32, n)
	// The first sort builds the kernels and makes the scratch memory.
	if err := errors.Join(algo.Sort(ctx, q, keys), algo.Uniform(ctx, q, keys, uint64(n)), keys.Read(ctx, q, want)); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	err = errors.Join(algo.Sort(ctx, q, keys), q.Finish(ctx))
	device = time.Since(start)

	start = time.Now()
	slices.Sort(want)
	host = time.Since(start)

	if err = errors.Join(err, keys.Read(ctx, q, got)); err == nil && !slices.Equal(got, want) {
		err = fmt.Errorf("%d keys came back in the wrong order", n)
	}
	return device, host, err
}
