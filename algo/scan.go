package algo

import (
	"context"
	"fmt"
	"slices"

	"github.com/gocl/gocl/cl"
)

func scan[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], inclusive bool, foldOf func(*job) fold) error {
	to, from := spanOf("dst", dst), spanOf("src", src)
	return run(ctx, q, "scan", []span{to, from}, func(j *job) {
		j.sameLength(to, from)
		j.apartOrSame(to, from)
		if s := j.newScanner(foldOf(j), from.n); from.n > 0 {
			j.scan(s, to, from, inclusive, s.partials)
		}
	})
}

func adding[T Number](*job) fold { return sumFold(numberOf[T](), false) }

// ExclusiveSum sets dst[i] to the sum of src[:i]. They are equally long, and dst may be src.
func ExclusiveSum[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) error {
	return scan(ctx, q, dst, src, false, adding[T])
}

// InclusiveSum sets dst[i] to the sum of src[:i+1]. They are equally long, and dst may be src.
func InclusiveSum[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) error {
	return scan(ctx, q, dst, src, true, adding[T])
}

// ExclusiveScan is like ExclusiveSum, with the user's operator. dst[0] is the identity.
func ExclusiveScan[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], op Op[T]) error {
	return scan(ctx, q, dst, src, false, op.fold)
}

// InclusiveScan is like InclusiveSum, with the user's operator.
func InclusiveScan[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], op Op[T]) error {
	return scan(ctx, q, dst, src, true, op.fold)
}

// Filter copies the elements of src for which an OpenCL C expression is true to the start of dst, in
// their order, and returns their number. The rest of dst is left alone.
//
// In the expression, x is the element and i its index; [Const] adds more names. dst must be at least as
// long as src, and must not overlap it.
func Filter[T Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], keep string, constants ...Arg) (n int, err error) {
	to, from, element := spanOf("dst", dst), spanOf("src", src), numberOf[T]()
	err = run(ctx, q, "filter", []span{to, from}, func(j *job) {
		if to.n < from.n {
			j.sameLength(to, from)
		}
		j.apart(to, from)
		if i := slices.IndexFunc(constants, func(a Arg) bool { return a.value == nil }); i >= 0 {
			j.fail(fmt.Errorf("%q must be made with Const", constants[i].name))
		}
		f := plainFold(number{size: 4}, "(uint)gocl_user(i, x EACH_CONSTANT(CONSTANT_ARG))", "((a) + (b))")
		f.element, f.commutative, f.exact, f.filter, f.constants = element, true, true, true, constants
		var err error
		f.user, err = newExpression(keep, "bool", append([]Arg{index, {name: "x", number: element}}, constants...))
		j.fail(err)
		if s, count := j.newScanner(f, from.n), j.scratch(1, 4); from.n > 0 {
			j.scan(s, to, from, false, count)
			n = int(read[uint32](j, count))
		}
	})
	return n, err
}
