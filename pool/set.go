package pool

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gocl/gocl/cl"
)

// A Set is devices of any platforms, each with a context of its own, so that the loss of one leaves the
// others working. It is safe for concurrent use, and several pools may share it.
type Set struct{ contexts []*cl.Context }

// Open makes a set of the [Devices] that pass the filters.
func Open(filters ...cl.Filter) (*Set, error) {
	devices, err := Devices(filters...)
	if err != nil {
		return nil, err
	}
	return NewSet(devices...)
}

// NewSet makes a set of exactly these devices, which may be sub-devices. One that is given twice gets
// two contexts.
func NewSet(devices ...*cl.Device) (*Set, error) {
	const op = "open set"
	if len(devices) == 0 {
		return nil, fail(op, fmt.Errorf("%w was given", cl.ErrNoDevice))
	}
	s := new(Set)
	for _, d := range devices {
		c, err := cl.NewContext([]*cl.Device{d})
		if err != nil {
			_ = s.Close() // they have done no work that could have failed
			return nil, fail(op, err)
		}
		s.contexts = append(s.contexts, c)
	}
	return s, nil
}

// Contexts returns a context for each device, in the order of the devices.
func (s *Set) Contexts() []*cl.Context {
	if s == nil {
		return nil
	}
	return slices.Clone(s.contexts)
}

// Close closes the contexts, and so waits for their work. Close the set's pools first.
func (s *Set) Close() error { return s.Shutdown(context.Background()) }

// Shutdown is Close with a deadline. If ctx ends first, the closing goes on in the background.
func (s *Set) Shutdown(ctx context.Context) error {
	var g errgroup.Group
	for _, c := range s.Contexts() {
		g.Go(func() error { return c.Shutdown(ctx) })
	}
	return fail("close set", g.Wait())
}

func (s *Set) String() string {
	var devices []*cl.Device
	for _, c := range s.Contexts() {
		devices = append(devices, c.Queue().Device())
	}
	return fmt.Sprint("set of ", devices)
}
