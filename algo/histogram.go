package algo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"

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
		slices, tuning := j.binSlices(bins.n), binCountTuning
		if slices > 0 {
			tuning = binSliceTuning
		}
		p := j.program(recipe{file: "histogram.cl", shape: j.shape(tuning, element.size), doubles: element.isDouble(),
			macros: defines(element.macros(), []string{"T", element.name(), "FROM_BITS(word)", element.fromBits("word"), "WORDS", fmt.Sprint(j.sliceWords())})})
		args := func(parts split) []any {
			return []any{from, from.n, parts.chunk, bins, bins.n, bitsOf(lo), bitsOf(hi), scale[0], scale[1], scale[2]}
		}
		if j.clear(p, bins, bins.n); j.err != nil {
			return
		}
		switch parts := j.split(p.shape, from.n); {
		case slices > 0:
			share := *j.device // for as many work-items in all as the other kernels have
			share.units = max(1, j.units*portableThreads/p.threads/slices)
			parts = share.split(p.shape, from.n)
			j.launch(p, "sliced", parts.groups*slices, append(args(parts), slices)...)
		case bins.n <= j.localBins():
			copies := j.binCopies(bins.n + 1)
			j.launch(p, "few", parts.groups, append(args(parts), copies, cl.Local[uint32](copies*(bins.n+1)))...)
		default:
			j.launch(p, "many", parts.groups, args(parts)...)
		}
	})
}

// localBins returns how many counters a work-group has room for.
func (d *device) localBins() int {
	const reserve = 256 // bytes, for one more bin and for the driver's own needs
	return max(1, (d.localMemory-reserve)/4)
}

// sliceWords returns the local memory of a slice of the bins, which is a power of two and has four in a word.
func (d *device) sliceWords() int { return min(8<<10, 1<<(bits.Len(uint(d.localBins()))-1)) }

// binSlices returns how many slices the bins make. It is 0 if they need none, or if reading the input that
// often would be slower than counting in global memory.
func (d *device) binSlices(bins int) int {
	const most = 6
	slices := ceilDiv(bins, 4*d.sliceWords())
	if bins <= d.localBins() || slices > most || d.chunks {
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
