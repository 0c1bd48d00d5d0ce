// Package half converts to and from IEEE 754 binary16.
package half

import "math"

const (
	signBit  = 0x8000
	infinity = 0x7c00
	quietNaN = 0x7e00
)

// From returns the nearest half, ties to even. What is too large becomes an infinity.
func From(f float64) uint16 {
	sign := uint16(math.Float64bits(f)>>48) & signBit
	f = math.Abs(f)
	switch {
	case f != f:
		return sign | quietNaN
	case f >= 65520:
		return sign | infinity
	}
	exp := max(int(math.Float64bits(f)>>52)-1023, -14)
	// The rounded significand includes its leading one, so a carry lands in the exponent.
	return sign | (uint16(exp+14)<<10 + uint16(math.RoundToEven(f*pow2(10-exp))))
}

// To returns the value of a half, exactly.
func To(h uint16) float64 {
	exp, fraction := int(h>>10&0x1f), float64(h&0x3ff)
	var f float64
	switch {
	case exp == 0:
		f = fraction * pow2(-24)
	case exp < 0x1f:
		f = (1024 + fraction) * pow2(exp-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	if h&signBit != 0 {
		return -f
	}
	return f
}

func pow2(exp int) float64 { return math.Float64frombits(uint64(exp+1023) << 52) }
