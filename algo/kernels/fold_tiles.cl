// The kernels of fold.cl for a GPU. A tile is ROWS rows, each with a quad for every work-item, so
// neighbouring work-items touch neighbouring memory. A chunk is a whole number of tiles.
#include "group.cl"

#define TILE (ROWS * THREADS * 4)
#define QUAD_AT(tile, row) ((tile) + ((row) * THREADS + ITEM) * 4)
// A gap after every 32 elements keeps the work-items of a warp on different banks of local memory.
#define SKEWED(i) ((i) + (i) / 32)
// A filter's output passes through local memory, so that it leaves in whole lines. A little over half
// a tile goes at a time, in the memory that the scan is done with.
#define STAGE (FILTER ? TILE * 9 / 16 : 1)
#define DECLARE_WORK \
	local union { ACC work[GROUP_WORK + SKEWED(ROWS * THREADS)]; T stage[STAGE]; } memory; \
	local ACC *work = memory.work

INLINE void load_tile(T quads[ROWS][4], global const T *p, uint tile, uint n) {
	if (IS_ALIGNED(p) && tile + TILE <= n) { // with nothing between them, the loads overlap
		UNROLL for (uint r = 0; r < ROWS; r++) {
			const PASTE(T, 4) v = *(global const PASTE(T, 4) *)(p + QUAD_AT(tile, r));
			quads[r][0] = v.x, quads[r][1] = v.y, quads[r][2] = v.z, quads[r][3] = v.w;
		}
	} else {
		UNROLL for (uint r = 0; r < ROWS; r++) {
			UNROLL for (uint e = 0; e < 4; e++) quads[r][e] = QUAD_AT(tile, r) + e < n ? p[QUAD_AT(tile, r) + e] : 0;
		}
	}
}

#define LIFTED(r, e) (QUAD_AT(tile, r) + (e) < n ? LIFT(xs[r][e], ys[r][e], QUAD_AT(tile, r) + (e)) : identity)

// Loads a tile into xs, and folds each of the work-item's quads into rows.
#define FOLD_QUADS \
	T xs[ROWS][4], ys[ROWS][4]; \
	ACC rows[ROWS]; \
	load_tile(xs, x, tile, n); \
	if (DOT) load_tile(ys, y, tile, n); \
	PREFETCH_LATER_TILE(x, tile, n); \
	UNROLL for (uint r = 0; r < ROWS; r++) { \
		rows[r] = LIFTED(r, 0); \
		UNROLL for (uint e = 1; e < 4; e++) rows[r] = COMBINE(rows[r], LIFTED(r, e)); \
	}

// Replaces each quad's value with that of all the tile's quads before it, and returns the tile's total.
INLINE ACC scan_rows(ACC rows[ROWS], ACC identity, local ACC *work) {
	local ACC *quads = work + GROUP_WORK;
	UNROLL for (uint r = 0; r < ROWS; r++) quads[SKEWED(r * THREADS + ITEM)] = rows[r];
	BARRIER;
	ACC own = identity, total;
	UNROLL for (uint r = 0; r < ROWS; r++) {
		rows[r] = own;
		own = COMBINE(own, quads[SKEWED(ITEM * ROWS + r)]);
	}
	const ACC before = group_scan(own, identity, work, &total);
	UNROLL for (uint r = 0; r < ROWS; r++) quads[SKEWED(ITEM * ROWS + r)] = COMBINE(before, rows[r]);
	BARRIER;
	UNROLL for (uint r = 0; r < ROWS; r++) rows[r] = quads[SKEWED(r * THREADS + ITEM)];
	return total;
}

INLINE ACC fold_partials(global const void *partials, uint n, ACC identity, local ACC *work) {
	const uint each = (n + THREADS - 1) / THREADS;
	ACC own = identity, total;
	for (uint i = ITEM * each; i < min(n, (ITEM + 1) * each); i++) own = COMBINE(own, ((global const ACC *)partials)[i]);
	group_scan(own, identity, work, &total);
	return total;
}

#if LOOKBACK
// The state of a tile is a word for each 32 bits of an ACC. Each word has its own flag, so that no
// order of memory accesses has to hold. The word before the first state counts the tickets.
#define WORDS (sizeof(ACC) / 4)
enum { NOT_YET, OWN_TOTAL, RUNNING_TOTAL };

INLINE void publish(volatile global ulong *state, ulong flag, ulong value) {
	UNROLL for (uint w = 0; w < WORDS; w++) state[w] = flag << 32 | (uint)(value >> 32 * w);
}

// Makes a tile's own total known. A barrier must come before look_back.
INLINE void announce(volatile global ulong *states, uint number, ACC total, local uint *nearest) {
	if (ITEM == 0) {
		publish(states + number * WORDS, OWN_TOTAL, total);
		*nearest = THREADS;
	}
}

// Returns the sum of the earlier tiles, if it is needed. Each work-item reads one of them, as far back as
// the nearest that knows its running total.
INLINE ACC look_back(volatile global ulong *states, uint number, ACC total, bool needed, local ACC *work, local uint *nearest) {
	ACC before = 0;
	uint found = needed ? THREADS : 0;
	for (int first = (int)number - 1; found == THREADS; first -= THREADS) {
		const int other = first - (int)ITEM;
		ulong low = (ulong)RUNNING_TOTAL << 32, high = low;
		if (other >= 0) do {
			low = states[other * WORDS];
			high = WORDS == 1 ? low : states[other * WORDS + 1];
		} while (low >> 32 == NOT_YET || low >> 32 != high >> 32);
		if (low >> 32 == RUNNING_TOTAL) atomic_min(nearest, ITEM);
		BARRIER;
		found = *nearest;
		ACC sum;
		group_scan(ITEM <= found ? (ACC)(high << 32 | (uint)low) : 0, 0, work, &sum);
		before += sum;
	}
	if (ITEM == 0 && needed) publish(states + number * WORDS, RUNNING_TOTAL, (ACC)(before + total));
	return before;
}
#else
KERNEL totals(TOTALS_PARAMS) {
	FOLD_OPEN;
	DECLARE_WORK;
	ACC total = identity;
	for (uint tile = GROUP * chunk; tile < min(n, (GROUP + 1) * chunk); tile += TILE) {
		FOLD_QUADS;
#if COMMUTATIVE
		UNROLL for (uint r = 1; r < ROWS; r++) rows[0] = COMBINE(rows[0], rows[r]);
		total = COMBINE(total, rows[0]);
#else
		const ACC of_tile = scan_rows(rows, identity, work);
		total = COMBINE(total, of_tile);
#endif
	}
#if COMMUTATIVE
	group_scan(total, identity, work, &total);
#endif
	if (ITEM == 0) { STORE_TOTAL(total); }
}
#endif

#if SCAN
KERNEL scan(FOLD_PARAMS, SPAN(out), uint inclusive, global uint *count EACH_CONSTANT(CONSTANT_PARAM)) {
	FOLD_OPEN;
	OPEN(T, out);
	DECLARE_WORK;
#if LOOKBACK
	local uint shared[2];
	local ACC back_work[GROUP_WORK];
	global ulong *states = (global ulong *)partials + 1;
	ACC carry;
	const uint tile = take_ticket(partials, shared) * TILE;
	{
#else
	ACC carry = fold_partials(partials, GROUP, identity, work);
	for (uint tile = GROUP * chunk; tile < min(n, (GROUP + 1) * chunk); tile += TILE) {
#endif
#if FILTER
		// A bit for each element takes fewer registers than anything that the compiler would keep.
		T xs[ROWS][4];
		uint rows[ROWS], kept[(ROWS + 7) / 8] = {0};
		load_tile(xs, x, tile, n);
		PREFETCH_LATER_TILE(x, tile, n);
		UNROLL for (uint r = 0; r < ROWS; r++) {
			uint bits = 0;
			UNROLL for (uint e = 0; e < 4; e++) bits |= LIFTED(r, e) << e;
			rows[r] = popcount(bits);
			kept[r / 8] |= bits << r % 8 * 4;
			KEEP_PACKED(kept[r / 8]);
		}
#else
		FOLD_QUADS;
#endif
		const ACC total = scan_rows(rows, identity, work);
#if LOOKBACK
		announce(states, tile / TILE, total, shared + 1);
#endif
#if FILTER
		UNROLL for (uint done = 0; done < TILE; done += STAGE) {
			BARRIER;
			if (done < total) {
				UNROLL for (uint r = 0; r < ROWS; r++) {
					uint to = rows[r] - done;
					UNROLL for (uint e = 0; e < 4; e++) {
						const uint keep = kept[r / 8] >> (r % 8 * 4 + e) & 1;
						if (keep && to < STAGE) memory.stage[to] = xs[r][e];
						to += keep;
					}
				}
			}
			BARRIER;
#if LOOKBACK
			// The earlier tiles have had the staging's time to get ready. One that keeps nothing need not wait
			// for them, but now and then does, so that no other has far to look.
			const bool needed = total || tile / TILE % 64 == 63 || tile + TILE >= n;
			if (done == 0) carry = look_back(states, tile / TILE, total, needed, back_work, shared + 1);
#endif
			for (uint i = done + ITEM; i < min(total, done + STAGE); i += THREADS) out[carry + i] = memory.stage[i - done];
		}
		BARRIER;
		if (ITEM == 0 && tile + TILE >= n) *count = carry + total;
#else
#if LOOKBACK
		BARRIER;
		carry = look_back(states, tile / TILE, total, true, back_work, shared + 1);
#endif
		UNROLL for (uint r = 0; r < ROWS; r++) {
			ACC run = rows[r];
			UNROLL for (uint e = 0; e < 4; e++) {
				const ACC next = COMBINE(run, LIFTED(r, e));
				xs[r][e] = COMBINE(carry, inclusive ? next : run);
				run = next;
			}
			STORE_QUAD(T, xs[r], out, QUAD_AT(tile, r), n);
		}
#endif
		carry = COMBINE(carry, total);
	}
}
#endif
