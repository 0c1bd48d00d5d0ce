package cl_test

import (
	"errors"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
)

type fixedGuard struct{ err error }

func (g *fixedGuard) Check() error { return g.err }

func TestGuardRefusesEveryCommand(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		ctx, q, k := t.Context(), c.Queue(), basic(t, c, "plus")
		b, other := cltest.Buffer(t, c, iota32(4)), zeros[int32](t, c, 4)
		guard := &fixedGuard{errors.New("not now")}
		check(t, cl.SetGuard(b, guard))
		for _, err := range []error{
			q.Launch(k, cl.Range(4), b, 1),
			q.Launch(k, cl.Range(2), must(b.Slice(0, 2)), 1),
			b.Read(ctx, q, make([]int32, 4)),
			errOf(b.WriteAsync(q, make([]int32, 4))),
			errOf(must(cl.Cast[byte](b)).Fill(q, 1)),
			errOf(other.CopyFrom(q, b)),
			b.Map(ctx, q, cl.MapRead, func([]int32) error { return nil }),
		} {
			fails(t, err, guard.err)
		}
		if cl.GuardOf(b.Base()) != guard || cl.GuardOf(other) != nil || cl.GuardOf(nil) != nil || must(b.Raw()) == 0 {
			t.Fatal("a guard belongs to the memory, and hides no handle")
		}

		guard.err = nil
		fails(t, q.Launch(k, cl.Range(2), must(b.Slice(2, 4)), 1), cl.ErrUnsupported, "Base and Offset")
		fails(t, errOf(cl.ImageOver(b, cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelInt32})), cl.ErrUnsupported)
		check(t, q.Launch(k, cl.Range(4), b, 1))
		fails(t, cl.SetGuard(b, nil), "nil")
		fails(t, cl.SetGuard(b, &fixedGuard{errors.New("another")}), "already")
		equal(t, cltest.Read(t, b), []int32{1, 2, 3, 4})

		check(t, b.Close())
		fails(t, cl.SetGuard(b, guard), cl.ErrClosed)
		fails(t, cl.SetGuard((*cl.Buffer[int32])(nil), guard), "nil")
	})
}
