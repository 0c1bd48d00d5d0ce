package pool

import "time"

// muchFaster is the ratio of task times past which a device counts as faster than another, and not just
// as having had the easier tasks.
const muchFaster = 4

// A pace is how long the tasks of one job take on each device. It keeps a slow device from taking one of
// the last tasks, which the whole job would then wait for.
type pace struct {
	timings []timing // by device
	latest  time.Time
}

type timing struct {
	tasks int
	total time.Duration
}

// mean returns the time of a task, or 0 if it is unknown. The first one may include compiling, so it
// counts only until there is a second.
func (t timing) mean() time.Duration { return t.total / time.Duration(max(1, t.tasks-1)) }

func (p *pace) record(device int, took time.Duration, now time.Time) {
	if p.timings == nil {
		return
	}
	t := &p.timings[device]
	if t.tasks++; t.tasks == 2 {
		t.total = 0
	}
	t.total += took
	p.latest = now
}

// holdBack returns how long a device should leave the remaining tasks to faster ones, which is not
// positive if it should take one now. If those stop making progress, the time runs out.
func (p *pace) holdBack(device, remaining int, devices []*device, now time.Time) time.Duration {
	if p.timings == nil {
		return 0
	}
	own, rate := p.timings[device].mean(), 0.0
	for i, t := range p.timings {
		if mean := t.mean(); mean > 0 && mean*muchFaster < own {
			rate += float64(devices[i].Workers) / float64(mean)
		}
	}
	if float64(remaining) >= rate*float64(own) {
		return 0
	}
	return own - now.Sub(p.latest)
}
