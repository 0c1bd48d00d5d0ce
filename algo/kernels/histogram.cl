// Counts elements in bins of equal width. A work-group counts in local memory if the bins fit there,
// with as many copies of each as there is room for, so that equal elements do not wait for each other.
// If a few SLICES of the bins would each fit, neighbouring work-groups read one chunk, for a slice each.
// Integers arrive as the unsigned type T.
#include "common.cl"

#define RANGE_PARAMS uint bins, ulong low, ulong high, uint whole, ulong fraction, ulong fine
#define RANGE_ARGS bins, low, high, whole, fraction, fine

// Returns an element's bin, or bins if it has none.
INLINE uint bin_of(T x, RANGE_PARAMS) {
#if IS_FLOAT
	// Halves, since the range itself may overflow. fraction is the number of bins in a unit of those.
	const T from = FROM_BITS(low);
	return x >= from && x <= FROM_BITS(high) ? min((uint)((x / 2 - from / 2) * FROM_BITS(fraction)), bins - 1) : bins;
#else
	// whole.fraction and fine are the bins in a unit, rounded up so little that the result is exact.
	const T d = x - (T)low;
#if WIDE
	const ulong part = mul_hi(d, fraction) + (d * fraction + mul_hi(d, fine) < d * fraction);
#else
	const ulong part = (d * (fraction >> 32) + ((ulong)d * (uint)fraction >> 32)) >> 32;
#endif
	return d <= (T)(high - low) ? (uint)d * whole + (uint)part : bins;
#endif
}

#if CHUNKS
#define EACH_ELEMENT(part, use) \
	for (size_t i = (part) * chunk, end = min(n, ((part) + 1) * chunk); i < end; i++) { \
		const uint bin = bin_of(x[i], RANGE_ARGS), copy = i; \
		use; \
	}
#define INCREMENT(p) ++*(p)
#else
#define EACH_ELEMENT(part, use) \
	for (uint at = (part) * chunk + 4 * ITEM; at < min(n, ((part) + 1) * chunk); at += ROWS * THREADS * 4) { \
		T quads[ROWS][4]; \
		UNROLL for (uint r = 0; r < ROWS; r++) { LOAD_QUAD(T, quads[r], x, at + r * THREADS * 4, n); } \
		UNROLL for (uint k = 0; k < 4 * ROWS; k++) { \
			const uint bin = at + k / 4 * THREADS * 4 + k % 4 < n ? bin_of(quads[k / 4][k % 4], RANGE_ARGS) : bins, copy = ITEM; \
			use; \
		} \
	}
#define INCREMENT atomic_inc
#endif

// A slice has width bins. copies is a power of two, and seen has room for that many of each and of one
// more, where the rest may be counted to spare a branch.
KERNEL few(SPAN(x), uint n, uint chunk, SPAN(counts), RANGE_PARAMS, uint width, uint copies, local uint *seen) {
	OPEN(const T, x);
	OPEN(uint, counts);
	const uint first = GROUP % SLICES * width, own = min(width, bins - first), part = GROUP / SLICES;
	for (uint i = ITEM; i < (own + 1) * copies; i += THREADS) seen[i] = 0;
	BARRIER;
	EACH_ELEMENT(part, if (SLICES == 1 || bin - first < own) INCREMENT(&seen[(bin - first) * copies + (copy & (copies - 1))]));
	BARRIER;
	for (uint b = ITEM; b < own; b += THREADS) {
		uint sum = 0;
		for (uint c = 0; c < copies; c++) sum += seen[b * copies + ((c + ITEM) & (copies - 1))];
		if (sum) atomic_add(&counts[first + b], sum);
	}
}

// Counts in global memory. A work-item keeps the count of each of its last few bins to itself, so a few
// values that dominate do not make every work-item wait for the same words.
#define RECENT 4

KERNEL many(SPAN(x), uint n, uint chunk, SPAN(counts), RANGE_PARAMS) {
	OPEN(const T, x);
	OPEN(uint, counts);
	uint recent[RECENT], pending[RECENT];
	UNROLL for (uint s = 0; s < RECENT; s++) recent[s] = bins + 1, pending[s] = 0;
#define FLUSH(s) if (recent[s] < bins) atomic_add(&counts[recent[s]], pending[s])
	EACH_ELEMENT(GROUP, {
		bool known = false;
		UNROLL for (uint s = 0; s < RECENT; s++) {
			pending[s] += recent[s] == bin;
			known |= recent[s] == bin;
		}
		if (!known) {
			FLUSH(0);
			UNROLL for (uint s = 1; s < RECENT; s++) {
				recent[s - 1] = recent[s];
				pending[s - 1] = pending[s];
			}
			recent[RECENT - 1] = bin;
			pending[RECENT - 1] = 1;
		}
	});
	UNROLL for (uint s = 0; s < RECENT; s++) FLUSH(s);
}
