package pool

import "time"

const (
	// muchFaster is the ratio of task times past which a device counts as faster than another, and not just
	// as having had the easier tasks.
	muchFaster = 4
	// The host's CPU takes its cores from the threads that feed the other devices. If those do so many times
	// its work, that costs more than it adds, and it rests for as many of its task times after each task.
	dwarfed = 10
)

// A pace is how long the tasks of one call take on each device. It keeps a slow device from taking one of
// the last tasks, which the whole call would then wait for, and a slow CPU from slowing the others.
// A lone task has a nil pace.
type pace struct {
	timings []timing // by device
	latest  time.Time
	open    bool // more tasks may come, so none is known to be among the last
}

type timing struct {
	tasks int
	total time.Duration
	ended time.Time // the last one
}

// mean returns the time of a task, or 0 if it is unknown. The first one may include compiling, so it
// counts only until there is a second.
func (t timing) mean() time.Duration { return t.total / time.Duration(max(1, t.tasks-1)) }

func (p *pace) record(device int, took time.Duration, now time.Time) {
	if p == nil {
		return
	}
	t := &p.timings[device]
	if t.tasks++; t.tasks == 2 {
		t.total = 0
	}
	t.total += took
	t.ended, p.latest = now, now
}

// holdBack returns how long a device should leave the remaining tasks to faster ones, which is not
// positive if it should take one now. If those stop making progress, the time runs out.
func (p *pace) holdBack(device, remaining int, devices []*device, now time.Time) time.Duration {
	if p == nil {
		return 0
	}
	timing, own := p.timings[device], p.timings[device].mean()
	var rate, fedRate float64 // of the faster devices, and of those among them that the host feeds
	for i, t := range p.timings {
		if mean := t.mean(); mean > 0 && mean*muchFaster < own {
			tasks := float64(devices[i].Workers) / float64(mean)
			if rate += tasks; !devices[i].isHost {
				fedRate += tasks
			}
		}
	}
	patience := own - now.Sub(p.latest)
	switch d := devices[device]; {
	case !p.open && float64(remaining) < rate*float64(own):
		return patience
	case d.isHost && timing.tasks > 1 && fedRate*float64(own) > dwarfed*float64(d.Workers):
		return min(patience, dwarfed*own-now.Sub(timing.ended))
	}
	return 0
}
