package pool

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gocl/gocl/cl"
)

// A scheduler is the inner record of a Pool: it admits jobs to the backlog, and accounts for their tasks.
// Its lock is never held around the user's code or a driver's. Methods whose names end in Locked need it.
type scheduler[S any] struct {
	config
	devices []*device
	workers []*worker // each device's first, then each one's second, so that a light load is spread out
	closed  chan struct{}

	mu      sync.Mutex
	waiting list.List // of *job: the backlog
	blocked list.List // of *blockedJob, which wait for room in it
	jobs    map[*job[S]]struct{}
	free    int // workers of live devices that have no task

	current     *generation[S]
	generations int // not closed yet

	closing   bool
	refusal   error // why no more jobs are taken
	abandoned error // why no more tasks are started
	closeErr  error
}

// A device is a context of the set, and its statistics.
type device struct {
	Stats
	index     int
	isHost    bool // the very processor that the program runs on
	context   *cl.Context
	busySince time.Time
}

type blockedJob[S any] struct {
	*job[S]
	verdict chan error
}

func newScheduler[S any](contexts []*cl.Context, c config) *scheduler[S] {
	s := &scheduler[S]{config: c, closed: make(chan struct{}), jobs: map[*job[S]]struct{}{}, free: len(contexts) * c.queues}
	for i, context := range contexts {
		d := context.Queue().Device()
		id := identify(0, d.Info())
		s.devices = append(s.devices, &device{Stats: Stats{Device: d, Workers: c.queues}, index: i, isHost: id.cpu && !id.remote, context: context})
	}
	for i := range s.free {
		s.workers = append(s.workers, &worker{index: i, device: s.devices[i%len(contexts)], wake: make(chan struct{}, 1)})
	}
	for _, w := range s.workers {
		go s.work(w)
	}
	return s
}

// submit puts a job in the backlog. Unless it fails, each of the job's tasks gets a result.
func (p *Pool[S]) submit(j *job[S]) error {
	defer runtime.KeepAlive(p)
	if err := cmp.Or(p.check(), live(j.ctx)); err != nil {
		return err
	}
	s := p.s
	j.done = make(chan struct{})
	s.mu.Lock()
	switch {
	case s.refusal != nil:
		defer s.mu.Unlock()
		return s.refusal
	case j.size == 0:
		close(j.done)
	case s.hasRoomLocked():
		s.admitLocked(j)
	case j.options&NoWait != 0:
		s.mu.Unlock()
		return ErrBusy
	default:
		b := &blockedJob[S]{j, make(chan error, 1)}
		place := s.blocked.PushBack(b)
		s.mu.Unlock()
		return s.awaitRoom(b, place)
	}
	s.mu.Unlock()
	return nil
}

func (s *scheduler[S]) awaitRoom(b *blockedJob[S], place *list.Element) error {
	select {
	case err := <-b.verdict:
		return err
	case <-b.ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(b.verdict) > 0 {
		return <-b.verdict
	}
	s.blocked.Remove(place)
	return b.ctx.Err()
}

// hasRoomLocked counts free workers as room, so that a job is never refused because one is slow to wake.
func (s *scheduler[S]) hasRoomLocked() bool { return s.waiting.Len()-s.free < s.backlog }

func (s *scheduler[S]) admitLocked(j *job[S]) {
	j.states = s.current
	j.states.users++
	s.jobs[j] = struct{}{}
	if j.pace != nil && j.pace.timings == nil {
		j.pace.timings = make([]timing, len(s.devices))
	}
	if j.ctx.Done() != nil {
		j.unwatch = context.AfterFunc(j.ctx, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.dropLocked(j, j.ctx.Err())
			s.settleLocked()
		})
	}
	j.place = s.waiting.PushBack(j)
	s.wakeLocked(j.size)
}

// settleLocked follows every change that may have made room, or left a closing pool with nothing to do.
func (s *scheduler[S]) settleLocked() {
	for s.blocked.Len() > 0 && (s.refusal != nil || s.hasRoomLocked()) {
		b, _ := s.blocked.Remove(s.blocked.Front()).(*blockedJob[S])
		if s.refusal == nil {
			s.admitLocked(b.job)
		}
		b.verdict <- s.refusal
	}
	if s.isOverLocked() {
		s.wakeLocked(len(s.workers))
	}
}

func (s *scheduler[S]) isOverLocked() bool { return s.closing && len(s.jobs) == 0 }

// endLocked gives a task its result.
func (s *scheduler[S]) endLocked(j *job[S], i int, err error) {
	j.end(i, err)
	if j.ended++; j.ended < j.size {
		return
	}
	if j.unwatch != nil {
		j.unwatch()
	}
	delete(s.jobs, j)
	s.releaseLocked(j.states)
	j.states, j.run = nil, nil // a future keeps its job
	close(j.done)
}

// dropLocked fails the tasks of a job that have not started.
func (s *scheduler[S]) dropLocked(j *job[S], cause error) {
	if j.place == nil {
		return
	}
	s.waiting.Remove(j.place)
	j.place = nil
	err := fail("start task", cause)
	for j.unstarted() > 0 {
		s.endLocked(j, j.pop(), err)
	}
}

// abandonLocked fails every task that has not started, and refuses new ones.
func (s *scheduler[S]) abandonLocked(cause error) {
	s.abandoned, s.refusal = cause, cmp.Or(s.refusal, cause)
	for j := range s.jobs {
		s.dropLocked(j, cause)
	}
	s.settleLocked()
}

// retireLocked takes a lost device out of the pool.
func (s *scheduler[S]) retireLocked(d *device, cause error) {
	if d.Lost != nil {
		return
	}
	s.free -= d.Workers - d.Running
	d.Workers, d.Lost = 0, cause
	s.wakeLocked(len(s.workers))
	if !slices.ContainsFunc(s.devices, func(d *device) bool { return d.Lost == nil }) {
		s.abandonLocked(fmt.Errorf("%w is left: %w", cl.ErrNoDevice, cause))
	}
}

func (s *scheduler[S]) unfinished() (done []chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for j := range s.jobs {
		done = append(done, j.done)
	}
	return done
}

func (s *scheduler[S]) stats() []Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Stats, len(s.devices))
	for i, d := range s.devices {
		if all[i] = d.Stats; d.Running > 0 {
			all[i].Busy += time.Since(d.busySince)
		}
	}
	return all
}

// close starts the closing, once. The last generation to be closed ends it.
func (s *scheduler[S]) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return
	}
	s.closing, s.refusal = true, errClosed
	s.releaseLocked(s.current)
	s.current = nil
	s.settleLocked()
}

func (s *scheduler[S]) shutdown(ctx context.Context) error {
	if ctx == nil {
		return live(ctx)
	}
	s.close()
	err := await(ctx, s.closed)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.abandonLocked(errClosed)
		return err
	}
	err, s.closeErr = s.closeErr, nil
	return err
}
