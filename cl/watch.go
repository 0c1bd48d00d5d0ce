package cl

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gocl/gocl/internal/pace"
)

// Some events must be seen to end although no one waits: to unpin a slice, close a channel or run a
// callback. Drivers' own callbacks are slow, keep a core busy, or get lost, so goroutines watch instead.
// They exist only while there is something to watch.

// A watcher waits for the events of an in-order queue, one after the other.
type watcher struct {
	mu      sync.Mutex
	events  []*event
	last    uint64 // the place in the queue of the latest one
	running bool
}

func (q *queue) watch(e *event) {
	e.retain()
	w := &q.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	if !q.inOrder() || w.running && e.covers <= w.last {
		q.core.sweeper.add(e) // it may end before those ahead of it
		return
	}
	if w.events, w.last = append(w.events, e), e.covers; !w.running {
		w.running = true
		go w.run()
	}
}

func (w *watcher) run() {
	for {
		w.mu.Lock()
		events := w.events
		w.events, w.running = nil, len(events) > 0
		w.mu.Unlock()
		if len(events) == 0 {
			return
		}
		for _, e := range events {
			if !e.poll() {
				_ = e.sleep(context.Background(), time.Now()) // only its context could fail it
			}
			e.release()
		}
	}
}

// A sweeper polls events that may end in any order.
type sweeper struct {
	mu      sync.Mutex
	added   []*event
	running bool
}

// add takes over a use of the event.
func (s *sweeper) add(e *event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.added = append(s.added, e); !s.running {
		s.running = true
		go s.run()
	}
}

func (s *sweeper) run() {
	var events []*event
	for changed := time.Now(); ; {
		s.mu.Lock()
		before := len(events)
		events, s.added = append(events, s.added...), nil
		all := len(events)
		s.running = all > 0
		s.mu.Unlock()
		if all == 0 {
			return
		}
		start := time.Now()
		events = slices.DeleteFunc(events, func(e *event) bool {
			done := e.poll()
			if done {
				e.release()
			}
			return done
		})
		if before != all || len(events) != all {
			changed = start
		}
		if took := time.Since(start); took > time.Millisecond {
			time.Sleep(4 * took) // a long list must not take a whole core
		}
		if len(events) > 0 {
			_ = pace.Pause(context.Background(), time.Since(changed))
		}
	}
}
