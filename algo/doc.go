// Package algo sorts, scans, reduces, maps, filters and counts in device memory, and makes random
// numbers there.
//
// Every function takes any view of a buffer, of up to [MaxLen] elements, and works after the queue's
// earlier commands and before its later ones, on an out-of-order queue too. Those that return only an
// error do not wait for the device. The first call for an element type builds kernels, which ctx can
// interrupt; they and the scratch memory last as long as the context. Calls may be concurrent.
//
// A call that is refused, or that finds too little memory, leaves its buffers as they were.
//
// Integers wrap as in Go. Floats and the user's operators combine in an order that depends only on the
// device and the length, so results repeat.
package algo

import "math"

// MaxLen is the limit on a buffer's length.
const MaxLen = math.MaxInt32

// Float is the floating-point element types. Arithmetic on float64 needs a device with doubles.
type Float interface{ ~float32 | ~float64 }

// Number is the element types.
type Number interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | Float
}
