package ctype

import (
	"math"
	"math/bits"

	"github.com/gocl/gocl/internal/half"
)

// FromInt returns the bits of v as a scalar of kind k, if it fits exactly.
func FromInt(v int64, k Kind) (uint64, bool) {
	if v >= 0 {
		return FromUint(uint64(v), k)
	}
	width := uint(8 * kindSizes[k])
	switch {
	case k <= Long:
		return uint64(v) << (64 - width) >> (64 - width), v>>(width-1) == -1
	case k <= ULong:
		return 0, false
	}
	magnitude, ok := FromUint(-uint64(v), k)
	return magnitude | 1<<(width-1), ok
}

// FromUint returns the bits of v as a scalar of kind k, if it fits exactly.
func FromUint(v uint64, k Kind) (uint64, bool) {
	width := uint(8 * kindSizes[k])
	switch {
	case k <= Long:
		return v, v>>(width-1) == 0
	case k <= ULong:
		return v, v>>width == 0
	}
	precision := [...]int{11, 24, 53}[k-Half]
	word, ok := FromFloat(float64(v), k)
	return word, ok && bits.Len64(v)-bits.TrailingZeros64(v) <= precision
}

// FromFloat returns the bits of v rounded to kind k, if that is a floating-point kind whose range
// holds v.
func FromFloat(v float64, k Kind) (uint64, bool) {
	switch k {
	case Double:
		return math.Float64bits(v), true
	case Float:
		return uint64(math.Float32bits(float32(v))), math.IsInf(float64(float32(v)), 0) == math.IsInf(v, 0)
	case Half:
		h := half.From(v)
		return uint64(h), math.IsInf(half.To(h), 0) == math.IsInf(v, 0)
	default:
		return 0, false
	}
}
