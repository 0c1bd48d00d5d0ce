package clgl

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/gl"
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
}

// newKeeper takes a context that no one else has yet.
func newKeeper(c *cl.Context) (*keeper, error) {
	if err := raw.RetainContext(c.Raw()); err != nil {
		return nil, err
	}
	k := &keeper{context: c.Raw()}
	runtime.AddCleanup(c, func(k *keeper) {
		go func() { _, _ = k.Close(), k.settle() }() // there is no one to tell
	}, k)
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

// end takes a loan whose Acquire is over. What is still lent is given back once the work has ended, of
// which busy tells unless it is nil.
func (k *keeper) end(l *loan, busy <-chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	l.q = nil // or the context could never be collected
	k.overdue = append(k.overdue, l)
	if slices.ContainsFunc(l.objects, (*object).isLent) {
		l.returning = make(chan struct{})
		go func(done chan struct{}) {
			defer close(done)
			if busy != nil {
				<-busy
			}
			_ = l.giveBackLate() // a later Acquire or Close tries again, and reports
			k.mu.Lock()
			defer k.mu.Unlock()
			l.returning = nil
			k.prune()
		}(l.returning)
	}
	k.prune()
}

// returning gives the ends of the loans that are being given back, of one object or else of all.
func (k *keeper) returning(r *gl.Ref) (ends []<-chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, l := range k.overdue {
		if l.returning != nil && slices.ContainsFunc(l.objects, func(o *object) bool { return r == nil || o.Ref == *r }) {
			ends = append(ends, l.returning)
		}
	}
	return ends
}

// settle waits for the loans of a context that is closed or collected, and tries again with those that the
// driver has refused to take back.
func (k *keeper) settle() (err error) {
	for _, end := range k.returning(nil) {
		<-end
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, l := range k.overdue {
		if l.returning == nil {
			err = cmp.Or(err, l.giveBackLate())
		}
	}
	k.prune()
	return err
}

func (k *keeper) prune() {
	k.overdue = slices.DeleteFunc(k.overdue, func(l *loan) bool {
		if l.returning != nil || slices.ContainsFunc(l.taken, (*object).isLent) {
			return false
		}
		l.free()
		k.loans--
		return true
	})
	if k.closed && k.loans == 0 && k.context != 0 {
		_ = raw.ReleaseContext(k.context)
		k.context = 0
	}
}
