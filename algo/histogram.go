package algo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/gocl/gocl/cl"
)

// Histogram divides the range from lo to hi, both included, into a bin for each element of counts, and
// sets each to the number of src's elements in its bin. Elements outside the range, and NaNs, are not
// counted.
//
// An integer x is in bin (x-lo)·bins/(hi-lo+1), exactly. A float is in bin (x-lo)·bins/(hi-lo), computed
// in its own precision, and hi is in the last.
func Histogram[T Number](ctx context.Context, q *cl.Queue, counts *cl.Buffer[uint32], src *cl.Buffer[T], lo, hi T) error {
	bins, from, element := spanOf("counts", counts), spanOf("src", src), numberOf[T]().wrapping()
	return run(ctx, q, "histogram", []span{bins, from}, func(j *job) {
		j.apart(bins, from)
		scale, err := binScale(bins.n, lo, hi)
		j.fail(err)
		slices := j.binSlices(bins.n)
		p := j.program(recipe{file: "histogram.cl", shape: j.shape(binCountTuning, element.size), doubles: element.isDouble(),
			macros: defines(element.macros(), []string{"T", element.name(), "FROM_BITS(word)", element.fromBits("word"), "SLICES", fmt.Sprint(max(slices, 1))})})
		args := func(parts split) []any {
			return []any{from, from.n, parts.chunk, bins, bins.n, bitsOf(lo), bitsOf(hi), scale[0], scale[1], scale[2]}
		}
		if j.clear(p, bins, bins.n); j.err != nil {
			return
		}
		if slices > 0 {
			share, width := *j.device, ceilDiv(bins.n, slices)
			share.units = max(1, j.units/slices)
			parts, copies := share.split(p.shape, from.n), j.binCopies(width+1)
			j.launch(p, "few", parts.groups*slices, append(args(parts), width, copies, cl.Local[uint32](copies*(width+1)))...)
		} else {
			parts := j.split(p.shape, from.n)
			j.launch(p, "many", parts.groups, args(parts)...)
		}
	})
}

// localBins returns how many counters a work-group has room for.
func (d *device) localBins() int {
	const reserve = 256 // bytes, for one more bin and for the driver's own needs
	return max(1, (d.localMemory-reserve)/4)
}

// binSlices returns how many slices of the bins each fit in local memory, or 0 if reading the input that
// often would be slower than counting in global memory.
func (d *device) binSlices(bins int) int {
	const mostOnGPU = 8
	slices := ceilDiv(bins, d.localBins())
	if slices > mostOnGPU || slices > 1 && d.chunks {
		return 0
	}
	return slices
}

// binCopies returns how many copies of each bin a work-group keeps in local memory.
func (d *device) binCopies(bins int) int {
	const comfortable = 4 << 10
	copies := 32
	if d.chunks {
		copies = 4
	}
	for copies > 1 && copies*bins > min(comfortable, d.localBins()) {
		copies /= 2
	}
	return copies
}

// binScale returns the kernel's whole, fraction and fine.
func binScale[T Number](bins int, lo, hi T) (scale [3]uint64, err error) {
	n := numberOf[T]()
	switch {
	case bins == 0:
		return scale, errors.New("counts is empty")
	case n.float:
		perHalf := T(float64(bins) / float64(hi/2-lo/2))
		if f := float64(perHalf); f <= 0 || math.IsNaN(f) || math.IsInf(f, 0) {
			return scale, fmt.Errorf("the range from %v to %v cannot be divided into %d bins", lo, hi, bins)
		}
		return [3]uint64{1: bitsOf(perHalf)}, nil
	case lo > hi:
		return scale, fmt.Errorf("the range from %v to %v is empty", lo, hi)
	}
	// The quotient gets twice as many bits after the point as an element has, and is rounded up.
	width := new(big.Int).SetUint64(bitsOf(hi) - bitsOf(lo))
	quotient := new(big.Int).Lsh(big.NewInt(int64(bins)), uint(16*n.size))
	quotient.Add(quotient, width).Quo(quotient, width.Add(width, big.NewInt(1)))
	quotient.Lsh(quotient, uint(128-16*n.size))
	for i := range scale {
		word := new(big.Int).Rsh(quotient, uint(128-64*i))
		scale[i] = word.And(word, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	}
	return scale, nil
}
