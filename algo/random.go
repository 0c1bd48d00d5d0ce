package algo

import (
	"context"

	"github.com/gocl/gocl/cl"
)

// Uniform fills dst with random numbers: any integer of the type, or floats from 0 up to, but not
// including, 1. Element i depends only on the seed, the type and i, and is the same on every device.
// The generator is Philox4x32-10, which is not for secrets.
func Uniform[T Number](ctx context.Context, q *cl.Queue, dst *cl.Buffer[T], seed uint64) error {
	return random(ctx, q, dst, seed, false)
}

// Normal is like Uniform, for the normal distribution of mean 0 and variance 1. Its last digits depend
// on the device's log, sin and cos.
func Normal[T Float](ctx context.Context, q *cl.Queue, dst *cl.Buffer[T], seed uint64) error {
	return random(ctx, q, dst, seed, true)
}

func random[T Number](ctx context.Context, q *cl.Queue, dst *cl.Buffer[T], seed uint64, normal bool) error {
	out, n := spanOf("dst", dst), numberOf[T]().wrapping()
	return run(ctx, q, "random numbers", []span{out}, func(j *job) {
		p := j.program(recipe{file: "random.cl", shape: j.shape(streamTuning, 4), doubles: n.isDouble(),
			macros: defines(n.macros(), []string{"T", n.name(), "BITS", n.bits(), "NORMAL", flag(normal)})})
		parts := j.split(p.shape, out.n)
		j.launch(p, "generate", parts.groups, out, out.n, parts.chunk, seed)
	})
}
