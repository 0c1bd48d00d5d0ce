// The order of floating-point numbers, on their bits alone, so that it needs no support for doubles.
// T is the unsigned type of the same size.
#pragma once
#include "common.cl"

#define SIGN_BIT ((T)1 << (8 * sizeof(T) - 1))
#define INFINITY_BITS (T)(sizeof(T) == 4 ? 0x7f800000ul : 0x7ff0000000000000ul)

INLINE bool is_nan_bits(T x) { return (x & ~SIGN_BIT) > INFINITY_BITS; }

// Returns an integer that grows with the number, with -0 just below +0. It is 0 for no number.
INLINE T float_rank(T x) { return x & SIGN_BIT ? ~x : x | SIGN_BIT; }
