package algo

import (
	"math"
	"reflect"
	"strconv"
)

// A number describes an element type.
type number struct {
	size          int
	float, signed bool
}

func numberOf[T Number]() number {
	v := reflect.ValueOf(T(0))
	return number{int(v.Type().Size()), v.CanFloat(), v.CanInt()}
}

var unsignedNames = map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}

// bits returns the name of the unsigned type of the same size.
func (n number) bits() string { return unsignedNames[n.size] }

// name returns the type's name in OpenCL C.
func (n number) name() string {
	switch {
	case n.float && n.size == 8:
		return "double"
	case n.float:
		return "float"
	case n.signed:
		return n.bits()[1:]
	}
	return n.bits()
}

// wrapping returns the type to add in. The overflow of a signed integer is undefined in C.
func (n number) wrapping() number {
	n.signed = false
	return n
}

// fromBits returns the expression that makes a ulong's low bits a value of the type.
func (n number) fromBits(word string) string {
	return "as_" + n.name() + "((" + n.bits() + ")" + word + ")"
}

// flip returns the bits to invert so that unsigned order is the type's order, or its reverse. For a
// float that is after float_rank.
func (n number) flip(reverse bool) (mask uint64) {
	if n.signed {
		mask = 1 << (8*n.size - 1)
	}
	if reverse {
		mask ^= math.MaxUint64 >> (64 - 8*n.size)
	}
	return mask
}

func (n number) macros() []string {
	return []string{"WIDE", flag(n.size == 8), "IS_FLOAT", flag(n.float)}
}

func flag(set bool) string { return strconv.Itoa(digit(set)) }

func digit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func bitsOf[T Number](v T) uint64 {
	switch n := numberOf[T](); {
	case !n.float:
		return uint64(v)
	case n.size == 4:
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(float64(v))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (n number) isDouble() bool { return n.float && n.size == 8 }
