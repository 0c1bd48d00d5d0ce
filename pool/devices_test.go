package pool_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
	"github.com/gocl/gocl/pool"
)

// listedTwice makes the driver list each of its platforms twice.
func listedTwice(c testdriver.Call) uintptr {
	if c.Name != "clGetPlatformIDs" {
		return c.Forward()
	}
	r := c.Forward()
	if c.Args[1] == 0 {
		testdriver.Store(c.Args[2], 2*testdriver.Load[uint32](c.Args[2]))
		return r
	}
	const size = 8
	for i, n := uintptr(0), c.Args[0]/2; i < n; i++ {
		testdriver.Store(c.Args[1]+(n+i)*size, testdriver.Load[uintptr](c.Args[1]+i*size))
	}
	return r
}

func TestOneDeviceThroughTwoPlatforms(t *testing.T) {
	testenv.InChild(t, func() {
		testdriver.Override(t, listedTwice)
		all := must(cl.Devices())
		platforms := len(must(cl.Platforms())) / 2
		want := slices.DeleteFunc(slices.Clone(all), func(d *cl.Device) bool { return d.Platform().Index() >= platforms })
		equal(t, []int{len(all)}, 2*len(want))
		for range 2 {
			equal(t, must(pool.Devices(func(d *cl.Device) bool { return d.Platform().Index()%platforms == want[0].Platform().Index() })),
				must(want[0].Platform().Devices())...)
		}
	}, "GOCL_DEVICE=", "POCL_DEVICES=pthread pthread") // PoCL then has two devices of one name
}

func TestOpen(t *testing.T) {
	devices := must(pool.Devices())
	set := must(pool.Open())
	defer set.Close()
	for i, c := range set.Contexts() {
		equal(t, c.Devices(), devices[i])
	}
	equal(t, must(pool.Map(t.Context(), poolOn(t, set, adding(1)), count(0, 50), step)), count(1, 50)...)
	equal(t, []string{set.String()}, fmt.Sprint("set of ", devices))

	fails(t, errOf(pool.Open(func(*cl.Device) bool { return false })), cl.ErrNoDevice)
	last := devices[len(devices)-1]
	t.Setenv("GOCL_DEVICE", fmt.Sprintf("absent,%d:%d", last.Platform().Index(), last.Index()))
	equal(t, must(pool.Devices()), last)
	t.Setenv("GOCL_DEVICE", "absent")
	fails(t, errOf(pool.Open()), cl.ErrNoDevice, `GOCL_DEVICE="absent"`)
}

func TestSubDevices(t *testing.T) {
	d := cltest.Devices(t)[0]
	if info := d.Info(); info.PartitionMaxSubDevices < 2 || !slices.Contains(info.PartitionProperties, raw.DEVICE_PARTITION_EQUALLY) {
		t.Skipf("%v does not split", d)
	}
	parts := must(d.SplitEqually(1))[:2]
	set := must(pool.NewSet(parts...))
	t.Cleanup(func() { check(t, set.Close()) })
	p, barrier := poolOn(t, set, adding(1)), must(pool.NewBarrier(2))
	equal(t, must(pool.Map(t.Context(), p, count(0, 2), func(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
		must(0, barrier.Arrive(q).Wait(ctx))
		return step(ctx, q, k, x)
	})), 1, 2)
	for i, s := range p.Stats() {
		if s.Device != parts[i] || s.Succeeded != 1 {
			t.Errorf("got %v", s)
		}
	}
}
