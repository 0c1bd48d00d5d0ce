package cl

import (
	"strconv"

	"github.com/gocl/gocl/internal/half"
)

// Scalar is the set of types that a vector's components can have.
type Scalar interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// The vector types of OpenCL C: Vec4[float32] is float4. A plain array of the same length serves as
// well, except in a struct, where only these are checked for the alignment that a device gives them.
type (
	// Vec2 is a vector of two components.
	Vec2[T Scalar] [2]T
	// Vec3 is a vector of three components. As on a device, it has room for a fourth, which means nothing.
	Vec3[T Scalar] [4]T
	// Vec4 is a vector of four components.
	Vec4[T Scalar] [4]T
	// Vec8 is a vector of eight components.
	Vec8[T Scalar] [8]T
	// Vec16 is a vector of sixteen components.
	Vec16[T Scalar] [16]T
)

// A Half is the bits of a 16-bit floating-point number.
type Half uint16

// HalfOf returns the Half nearest to f, ties to even. What is too large becomes an infinity.
func HalfOf(f float32) Half { return Half(half.From(float64(f))) }

// Float32 returns h's value, exactly.
func (h Half) Float32() float32 { return float32(half.To(uint16(h))) }

func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }
