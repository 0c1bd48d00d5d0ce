// Counts elements in bins of equal width. A work-group counts in local memory if the bins fit there,
// with as many copies of each as there is room for, so that equal elements do not wait for each other.
// More bins get a byte each there, and yet more are counted in global memory.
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

// use sees an element's bin, and a number to pick a copy of it by. On tiles it also sees k, which counts a
// work-item's elements of one tile.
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

// copies is a power of two, and seen has room for that many of each bin and of one more, where the rest
// is counted to spare a branch.
KERNEL few(SPAN(x), uint n, uint chunk, SPAN(counts), RANGE_PARAMS, uint copies, local uint *seen) {
	OPEN(const T, x);
	OPEN(uint, counts);
	for (uint i = ITEM; i < (bins + 1) * copies; i += THREADS) seen[i] = 0;
	BARRIER;
	EACH_ELEMENT(GROUP, INCREMENT(&seen[bin * copies + (copy & (copies - 1))]));
	BARRIER;
	for (uint b = ITEM; b < bins; b += THREADS) {
		uint sum = 0;
		for (uint c = 0; c < copies; c++) sum += seen[b * copies + ((c + ITEM) & (copies - 1))];
		if (sum) atomic_add(&counts[b], sum);
	}
}

#if !CHUNKS
// A slice is the bins that have a byte each in a work-group's WORDS words: bin b has byte b / WORDS of word
// b % WORDS, so that neighbours do not share one.
#define SLICE (4u * WORDS)

// Adds to bin b of a slice, unless that has only own bins. A byte that overflows carries into the next, and
// counts is at once corrected for both. That is unrolled, since after a loop NVIDIA's warps stay apart.
INLINE void add_to_byte(local uint *seen, global uint *counts, uint own, uint b, uint more) {
	if (more > 255) {
		if (b < own) atomic_add(&counts[b], more);
	} else if (b < own) {
		const uint word = b % WORDS, shift = b / WORDS * 8, added = more << shift, old = atomic_add(&seen[word], added);
		if ((old >> shift & 255) + more > 255) {
			const ulong carries = ((ulong)old + added) ^ old ^ added;
			UNROLL for (uint byte = 0; byte < 4; byte++) {
				const uint in_and_out = carries >> 8 * byte, change = (in_and_out & 256) - (in_and_out & 1);
				if (change && word + byte * WORDS < own) atomic_add(&counts[word + byte * WORDS], change);
			}
		}
	}
}

// Neighbouring work-groups read one chunk, for a slice each. A work-item tries a bin for each tile until it
// finds a frequent one, which it then counts alone, since all would wait for that word.
KERNEL sliced(SPAN(x), uint n, uint chunk, SPAN(counts), RANGE_PARAMS, uint slices) {
	OPEN(const T, x);
	OPEN(uint, counts);
	local uint seen[WORDS];
	const uint first = GROUP % slices * SLICE, own = min(SLICE, bins - first), part = GROUP / slices;
	for (uint i = ITEM; i < WORDS; i += THREADS) seen[i] = 0;
	BARRIER;
	counts += first;
	uint frequent = bins, hits = 0;
	EACH_ELEMENT(part, {
		if (bin == frequent) hits++;
		else add_to_byte(seen, counts, own, bin - first, 1);
		if (k == 4 * ROWS - 1 && hits < 2 * ROWS) {
			if (hits) add_to_byte(seen, counts, own, frequent - first, hits);
			frequent = bin;
			hits = 0;
		}
	});
	add_to_byte(seen, counts, own, frequent - first, hits);
	BARRIER;
	for (uint b = ITEM; b < own; b += THREADS) {
		const uint sum = seen[b % WORDS] >> b / WORDS * 8 & 255;
		if (sum) atomic_add(&counts[b], sum);
	}
}
#endif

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
