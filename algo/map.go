package algo

import (
	"context"
	"slices"

	"github.com/gocl/gocl/cl"
)

// Map sets each element of dst to the value of an OpenCL C expression, converted as in C. In it, i is
// the element's index, and [In] and [Const] add more names:
//
//	algo.Map(ctx, q, ys, "a*x + y", algo.In("x", xs), algo.In("y", ys), algo.Const("a", float32(2)))
//
// Each input is as long as dst. It may be dst, but must not otherwise overlap it.
func Map[T Number](ctx context.Context, q *cl.Queue, dst *cl.Buffer[T], expr string, args ...Arg) error {
	out, result := spanOf("dst", dst), numberOf[T]()
	var inputs, constants []Arg
	buffers := []span{out}
	for _, a := range args {
		if a.buffer.view == nil {
			constants = append(constants, a)
		} else {
			inputs, buffers = append(inputs, a), append(buffers, a.buffer)
		}
	}
	return run(ctx, q, "map", buffers, func(j *job) {
		user, err := newExpression(expr, result.name(), slices.Concat([]Arg{index}, inputs, constants))
		j.fail(err)
		p := j.program(recipe{
			file: "map.cl", shape: j.shape(streamTuning, 4), user: user, doubles: result.isDouble() || usesDoubles(args),
			macros: defines([]string{"T", result.name(), "EACH_INPUT(F)", each(inputs), "EACH_CONSTANT(F)", each(constants)}),
		})
		parts := tiles(out.n, 4*p.threads)
		if j.chunks {
			parts = j.split(p.shape, out.n)
		}
		values := []any{out, out.n, parts.chunk}
		for _, in := range buffers[1:] {
			j.sameLength(out, in)
			j.apartOrSame(out, in)
			values = append(values, in)
		}
		j.launch(p, "map", parts.groups, append(values, constantValues(constants)...)...)
	})
}
