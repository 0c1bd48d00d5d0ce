package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gocl/gocl/cl"
)

// A worker is a goroutine that runs tasks on one queue.
type worker struct {
	index  int
	device *device
	sleep  sleep // guarded by the scheduler's lock
	wake   chan struct{}
}

// A sleep is the reason why a worker waits.
type sleep uint8

const (
	awake       sleep = iota
	idle              // there was no task
	holdingBack       // it leaves the tasks to faster devices
)

// An attempt is one run of a task.
type attempt[S any] struct {
	job     *job[S]
	task    int
	slot    slot[S]
	taken   time.Time
	started bool
	err     error
	lost    error // why the device can do no more
}

// wakeLocked wakes up to n workers, the idle ones first.
func (s *scheduler[S]) wakeLocked(n int) { s.rouseLocked(holdingBack, s.rouseLocked(idle, n)) }

// rouseLocked wakes up to n workers that have one reason to wait, those of the best devices first. It
// returns how many were lacking.
func (s *scheduler[S]) rouseLocked(why sleep, n int) int {
	for _, w := range s.workers {
		if n == 0 {
			break
		}
		if w.sleep == why {
			w.sleep = awake
			n--
			select {
			case w.wake <- struct{}{}:
			default: // it has yet to see an earlier call
			}
		}
	}
	return n
}

func (s *scheduler[S]) work(w *worker) {
	exited := true
	defer func() {
		if exited { // a task called runtime.Goexit
			go s.work(w)
		}
	}()
	for a, ok := s.take(w); ok; a, ok = s.take(w) {
		q := a.slot.queue
		// A device that was lost before the task started must not cost that its one chance.
		if _, a.lost = drain(q); a.lost != nil {
			s.report(w, &a)
			continue
		}
		a.started = true
		guard(func() error { return a.job.run(a.job.ctx, q, a.slot.state, a.task) }, func(err error) {
			a.err, a.lost = drain(q)
			a.err = cmp.Or(err, a.err)
			s.report(w, &a)
		})
	}
	exited = false
}

// drain waits for a queue's commands. It returns their failure, and why the queue is of no more use, if
// so. An error alone does not tell: it may have come from another device. One that comes back does.
func drain(q *cl.Queue) (failure, lost error) {
	if failure = q.Finish(context.Background()); failure == nil {
		return nil, nil
	}
	if err := q.Finish(context.Background()); errors.Is(err, cl.ErrDeviceLost) || errors.Is(err, cl.ErrClosed) {
		lost = err
	}
	return failure, lost
}

// take waits for a task, until the worker's device is lost or the pool is closed.
func (s *scheduler[S]) take(w *worker) (attempt[S], bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for w.device.Lost == nil && !s.isOverLocked() {
		if s.waiting.Len() == 0 {
			s.sleepLocked(w, idle, nil)
			continue
		}
		j, _ := s.waiting.Front().Value.(*job[S])
		if err := j.ctx.Err(); err != nil {
			s.dropLocked(j, err)
			s.settleLocked()
			continue
		}
		now := time.Now()
		if wait := j.pace.holdBack(w.device.index, j.unstarted(), s.devices, now); wait > 0 && s.isAloneLocked(j.pace) {
			s.rouseLocked(idle, 1) // this one may have been woken in its place
			s.sleepLocked(w, holdingBack, time.After(wait))
			continue
		}
		return s.startLocked(w, j, now), true
	}
	return attempt[S]{}, false
}

// isAloneLocked reports whether all that waits belongs to one call.
func (s *scheduler[S]) isAloneLocked(p *pace) bool {
	for e := s.waiting.Front(); e != nil; e = e.Next() {
		if j, _ := e.Value.(*job[S]); j.pace != p {
			return false
		}
	}
	return true
}

func (s *scheduler[S]) sleepLocked(w *worker, why sleep, alarm <-chan time.Time) {
	w.sleep = why
	s.mu.Unlock()
	select {
	case <-w.wake:
	case <-alarm:
	}
	s.mu.Lock()
	w.sleep = awake
}

func (s *scheduler[S]) startLocked(w *worker, j *job[S], now time.Time) attempt[S] {
	a := attempt[S]{job: j, task: j.pop(), slot: j.states.slots[w.index], taken: now}
	if j.unstarted() > 0 {
		s.waiting.MoveToBack(j.place) // jobs take turns, so a long one holds up no other
	} else {
		s.waiting.Remove(j.place)
		j.place = nil
	}
	if w.device.Running++; w.device.Running == 1 {
		w.device.busySince = now
	}
	s.free--
	return a
}

// report gives an attempt's task its result, or another attempt.
func (s *scheduler[S]) report(w *worker, a *attempt[S]) {
	d, j, err := w.device, a.job, a.err
	if a.lost != nil && !errors.Is(err, cl.ErrDeviceLost) {
		err = a.lost
	}
	if err != nil {
		err = fail(fmt.Sprintf("%s on %v", j.name(a.task), d.Device), err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if a.lost != nil {
		s.retireLocked(d, a.lost)
	}
	if d.Running--; d.Running == 0 {
		d.Busy += now.Sub(d.busySince)
	}
	if d.Lost == nil {
		s.free++
	}
	if err == nil {
		d.Succeeded++
		j.pace.record(d.index, now.Sub(a.taken), now)
	} else if a.started {
		d.Failed++
	}
	switch {
	case a.lost == nil || a.started && (j.options&Repeatable == 0 || s.abandoned != nil):
		s.endLocked(j, a.task, err)
	default:
		s.requeueLocked(j, a.task)
	}
	s.settleLocked()
}

// requeueLocked puts a task back, ahead of the others. It has had its place in the backlog, so it needs no room.
func (s *scheduler[S]) requeueLocked(j *job[S], task int) {
	if j.again = append(j.again, task); j.place == nil {
		j.place = s.waiting.PushFront(j)
	}
	if cause := cmp.Or(s.abandoned, j.ctx.Err()); cause != nil {
		s.dropLocked(j, cause)
	}
	s.wakeLocked(len(s.workers))
}
