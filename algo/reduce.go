package algo

import (
	"context"
	"errors"
	"fmt"

	"github.com/gocl/gocl/cl"
)

// A reduction is a fold of one or two buffers, whose result can go to the host or stay on the device.
type reduction[T Number] struct {
	op        string
	inputs    []span
	fold      func(*job) fold
	wantIndex bool
}

func (r reduction[T]) enqueue(j *job, out span) {
	x, y := r.inputs[0], r.inputs[len(r.inputs)-1]
	j.sameLength(x, y)
	j.reduce(r.fold(j), out, x, y, r.wantIndex)
}

func (r reduction[T]) value(ctx context.Context, q *cl.Queue) (value T, err error) {
	err = run(ctx, q, r.op, r.inputs, func(j *job) {
		out := j.scratch(1, numberOf[T]().size)
		r.enqueue(j, out)
		value = read[T](j, out)
	})
	return value, err
}

func (r reduction[T]) into(ctx context.Context, q *cl.Queue, dst *cl.Buffer[T]) error {
	out := spanOf("dst", dst)
	return run(ctx, q, r.op, append(r.inputs, out), func(j *job) {
		if out.n != 1 {
			j.fail(fmt.Errorf("dst has %d elements, and the result is one", out.n))
		}
		r.enqueue(j, out)
	})
}

func sum[T Number](op string, inputs ...span) reduction[T] {
	return reduction[T]{op: op, inputs: inputs, fold: func(*job) fold { return sumFold(numberOf[T](), len(inputs) == 2) }}
}

// Sum returns the sum of b's elements, or 0 if there are none.
func Sum[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (T, error) {
	return sum[T]("sum", spanOf("the buffer", b)).value(ctx, q)
}

// SumInto is like Sum, but does not wait: it leaves the result in dst, which has one element.
func SumInto[T Number](ctx context.Context, q *cl.Queue, dst, b *cl.Buffer[T]) error {
	return sum[T]("sum", spanOf("the buffer", b)).into(ctx, q, dst)
}

// Dot returns the sum of the products of a's and b's elements.
func Dot[T Number](ctx context.Context, q *cl.Queue, a, b *cl.Buffer[T]) (T, error) {
	return sum[T]("dot product", spanOf("a", a), spanOf("b", b)).value(ctx, q)
}

// DotInto is like Dot, but does not wait: it leaves the result in dst, which has one element.
func DotInto[T Number](ctx context.Context, q *cl.Queue, dst, a, b *cl.Buffer[T]) error {
	return sum[T]("dot product", spanOf("a", a), spanOf("b", b)).into(ctx, q, dst)
}

func (op Op[T]) reduction(b *cl.Buffer[T]) reduction[T] {
	return reduction[T]{op: "reduce", inputs: []span{spanOf("the buffer", b)}, fold: op.fold}
}

// Reduce combines b's elements with an operator. It returns the identity if there are none.
func Reduce[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T], op Op[T]) (T, error) {
	return op.reduction(b).value(ctx, q)
}

// ReduceInto is like Reduce, but does not wait: it leaves the result in dst, which has one element.
func ReduceInto[T Number](ctx context.Context, q *cl.Queue, dst, b *cl.Buffer[T], op Op[T]) error {
	return op.reduction(b).into(ctx, q, dst)
}

type end bool

const least, greatest end = false, true

// extreme finds an element of type T, and gives it, or its index, as an R.
func extreme[R, T Number](b *cl.Buffer[T], which end, wantIndex bool) reduction[R] {
	op := map[end]string{least: "minimum", greatest: "maximum"}[which]
	return reduction[R]{op, []span{spanOf("the buffer", b)}, func(j *job) fold {
		if b.Len() == 0 {
			j.fail(errors.New("the buffer is empty"))
		}
		return extremeFold(numberOf[T](), bool(which))
	}, wantIndex}
}

// Min returns b's least element, of which there must be one. As with Go's min, a NaN wins over any
// number, and -0 is less than +0.
func Min[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (T, error) {
	return extreme[T](b, least, false).value(ctx, q)
}

// Max is like Min, for the greatest element. A NaN wins here too.
func Max[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (T, error) {
	return extreme[T](b, greatest, false).value(ctx, q)
}

// MinInto is like Min, but does not wait: it leaves the result in dst, which has one element.
func MinInto[T Number](ctx context.Context, q *cl.Queue, dst, b *cl.Buffer[T]) error {
	return extreme[T](b, least, false).into(ctx, q, dst)
}

// MaxInto is like Max, but does not wait: it leaves the result in dst, which has one element.
func MaxInto[T Number](ctx context.Context, q *cl.Queue, dst, b *cl.Buffer[T]) error {
	return extreme[T](b, greatest, false).into(ctx, q, dst)
}

// MinIndex returns the first index of the element that Min returns.
func MinIndex[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (int, error) {
	i, err := extreme[uint32](b, least, true).value(ctx, q)
	return int(i), err
}

// MaxIndex returns the first index of the element that Max returns.
func MaxIndex[T Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (int, error) {
	i, err := extreme[uint32](b, greatest, true).value(ctx, q)
	return int(i), err
}
