// A stable radix sort, eight bits a pass, from the least significant digit up. Keys are moved as the
// unsigned type T, and values, if PAIRS is set, as V. Only a key's digits depend on its real type.
//
// A pass is `count`, which gives the digits' counts in each chunk, a scan of those, and `scatter`.
// With LOOKBACK, `count` runs once for all the passes, and `scatter` finds its own offsets: this is
// Onesweep (Adinets and Merrill, 2022).
// With ALONE there is one chunk, and one launch of `scatter` does all of that for every pass.
#include "order.cl"

#define DIGITS 256
#define PASSES sizeof(T)

// Orders floats as Go's cmp.Compare does: all NaNs first, and the two zeros as equals.
INLINE T sort_rank(T key) { return !IS_FLOAT ? key : is_nan_bits(key) ? 0 : float_rank(key == SIGN_BIT ? 0 : key); }

// flip has the bits to invert: the sign of a signed integer, and all of them for a descending sort.
#define DIGIT(key) (((uint)(sort_rank(key) >> shift) ^ (uint)((T)flip >> shift)) % DIGITS)

#define PASS_PARAMS SPAN(keys), uint n, uint chunk, uint shift, ulong flip, global uint *counts
#define SCATTER_PARAMS PASS_PARAMS, SPAN(sorted_keys), SPAN(values), SPAN(sorted_values)
#define SCATTER_OPEN \
	OPEN(T, keys); \
	OPEN(T, sorted_keys); \
	OPEN(V, values); \
	OPEN(V, sorted_values)

#if ALONE
#define SWAP(type, a, b) { global type *old = a; a = b, b = old; }
#define EACH_PASS for (shift = 0; shift < 8 * PASSES; shift += 8)
#define END_PASS \
	SWAP(T, keys, sorted_keys) \
	SWAP(V, values, sorted_values) \
	if (!CHUNKS) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define EACH_PASS
#define END_PASS
#endif

#if CHUNKS
#include "sort_chunks.cl"
#else
#include "sort_tiles.cl"
#endif
