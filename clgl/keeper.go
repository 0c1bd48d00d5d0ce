package clgl

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
)

// A keeper sees that loans end in the order that NVIDIA's driver needs, which else hangs: objects are
// given back before they are freed, and the context outlives the loans' references. It has a reference
// to the context from the start, since taking one later may fail.
type keeper struct {
	mu      sync.Mutex
	context raw.Context // 0 once it is released
	closed  bool
	loans   int
	overdue []*loan // those whose Acquire has returned without giving their objects back
	// busy has the end of the work that those left behind.
	busy map[*object]<-chan struct{}
}

// newKeeper takes a context that no one else has yet.
func newKeeper(c *cl.Context) (*keeper, error) {
	if err := raw.RetainContext(c.Raw()); err != nil {
		return nil, err
	}
	k := &keeper{context: c.Raw(), busy: map[*object]<-chan struct{}{}}
	runtime.AddCleanup(c, func(k *keeper) { go k.settleDropped() }, k)
	return cl.Attach(c, func() *keeper { return k })
}

// begin starts a loan.
func (k *keeper) begin() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return fmt.Errorf("the context is %w", cl.ErrClosed)
	}
	k.loans++
	return nil
}

func (k *keeper) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	k.prune()
	return nil
}

// end takes a loan whose Acquire is over.
func (k *keeper) end(l *loan) {
	k.mu.Lock()
	defer k.mu.Unlock()
	l.q = nil // or the context could never be collected
	k.overdue = append(k.overdue, l)
	for _, o := range l.objects {
		if o.busy != nil {
			k.busy[o] = o.busy
		}
	}
	k.prune()
}

// settleDropped is settle for a context that has been collected, whose commands may not have ended.
func (k *keeper) settleDropped() {
	k.mu.Lock()
	busy := slices.Collect(maps.Values(k.busy))
	k.mu.Unlock()
	for _, done := range busy {
		<-done
	}
	_, _ = k.Close(), k.settle() // there is no one to tell
}

// settle gives back what is overdue, once the context is closed and its commands have ended.
func (k *keeper) settle() (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, l := range k.overdue {
		releaseErr, lost := l.release(nil), raw.Finish(l.queue)
		if err = cmp.Or(err, releaseErr, lost); lost != nil {
			l.taken = nil // there is no more to wait for
		}
	}
	k.prune()
	return err
}

func (k *keeper) prune() {
	k.overdue = slices.DeleteFunc(k.overdue, func(l *loan) bool {
		if slices.ContainsFunc(l.taken, func(o *object) bool { return o.lent.Load() }) {
			return false
		}
		l.free()
		k.loans--
		return true
	})
	maps.DeleteFunc(k.busy, func(o *object, _ <-chan struct{}) bool { return !o.lent.Load() })
	if k.closed && k.loans == 0 && k.context != 0 {
		_ = raw.ReleaseContext(k.context)
		k.context = 0
	}
}
