package pool_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

// The clock of a synctest bubble moves only when every goroutine sleeps, so the times in this file are exact.

// withSlowDevice returns a pool whose state tells a task if it is on the slow device.
func withSlowDevice(t *testing.T, set *pool.Set, slow, host int) *pool.Pool[bool] {
	t.Helper()
	p := must(pool.New(t.Context(), set, func(_ context.Context, q *cl.Queue) (bool, error) {
		return q.Context() == set.Contexts()[slow], nil
	}))
	pool.MakeHost(p, host)
	return p
}

func TestSlowDeviceLeavesTheLastTasks(t *testing.T) {
	for _, c := range []struct {
		name          string
		slow, stall   time.Duration
		want          time.Duration
		wantSlowTasks int
	}{
		{"equal devices share to the end", 1, 0, 125, 125},
		{"a third task would end at 300", 100, 0, 248, 2},
		{"it takes over from a device that stalls", 100, 1e6, 1e6 + 240, 2 + 9},
	} {
		set := newSet(t, 2)
		synctest.Test(t, func(t *testing.T) {
			p := withSlowDevice(t, set, 1, -1)
			start, fastTasks := time.Now(), 0
			must(pool.Map(t.Context(), p, count(0, 250), func(_ context.Context, _ *cl.Queue, slow bool, _ int32) (int32, error) {
				took := c.slow
				if !slow {
					if fastTasks++; fastTasks == 239 {
						time.Sleep(c.stall)
					}
					took = 1
				}
				time.Sleep(took)
				return 0, nil
			}))
			if took, slowTasks := time.Since(start), p.Stats()[1].Succeeded; took > c.want || slowTasks != c.wantSlowTasks {
				t.Errorf("%s: took %d with %d tasks on the slow device", c.name, took, slowTasks)
			}
			check(t, p.Close())
		})
	}
}

// While the slow device works, the fast one's tasks take a tenth longer.
func TestSlowCPULeavesTheCoresToTheGPU(t *testing.T) {
	const tasks, alone = 4000, 10
	for _, c := range []struct {
		name       string
		host       int
		slow, want time.Duration
		slowTasks  [2]int // the least and the most
	}{
		{"a CPU that adds little mostly rests", 1, 2500, tasks * alone * 102 / 100, [2]int{3, 4}},
		{"one that adds a seventh does not", 1, 77, tasks * alone * 97 / 100, [2]int{490, 510}},
		{"nor does another slow device", -1, 2500, tasks * alone * 115 / 100, [2]int{16, 18}},
	} {
		set := newSet(t, 2)
		for _, call := range []string{"Map", "Stream"} {
			synctest.Test(t, func(t *testing.T) {
				p := withSlowDevice(t, set, 1, c.host)
				var crowding atomic.Int64
				task := func(_ context.Context, _ *cl.Queue, slow bool, _ int32) (int32, error) {
					took := alone + time.Duration(crowding.Load())
					if slow {
						took = c.slow
						crowding.Store(alone / 10)
						defer crowding.Store(0)
					}
					time.Sleep(took)
					return 0, nil
				}
				start := time.Now()
				if call == "Map" {
					must(pool.Map(t.Context(), p, count(0, tasks), task))
				} else {
					for _, err := range pool.Stream(t.Context(), p, slices.Values(count(0, tasks)), task) {
						check(t, err)
					}
				}
				if took, n := time.Since(start), p.Stats()[1].Succeeded; took > c.want || n < c.slowTasks[0] || n > c.slowTasks[1] {
					t.Errorf("%s, in a %s: took %d with %d tasks on the slow device", c.name, call, took, n)
				}
				check(t, p.Close())
			})
		}
	}
}

// The CPU is first in the set, so it is the first to be woken for each input.
func TestRestingCPUDelaysNoTask(t *testing.T) {
	const fast, slow, gap, learning = 1, 1000, 5, 500
	set := newSet(t, 2)
	synctest.Test(t, func(t *testing.T) {
		p := withSlowDevice(t, set, 0, 0)
		late := 0
		trickle := func(yield func(time.Time) bool) {
			for i := 0; i < 2*learning && yield(time.Now()); i++ {
				time.Sleep(gap)
			}
		}
		for r, err := range pool.Stream(t.Context(), p, trickle, func(_ context.Context, _ *cl.Queue, isSlow bool, _ time.Time) (int, error) {
			if isSlow {
				time.Sleep(slow - fast)
			}
			time.Sleep(fast)
			return 0, nil
		}) {
			check(t, err)
			if took := time.Since(r.Input); r.Index > learning && took != fast {
				late++
			}
		}
		if late > 0 {
			t.Errorf("%d inputs waited while the fast device was idle", late)
		}
		check(t, p.Close())
	})
}
