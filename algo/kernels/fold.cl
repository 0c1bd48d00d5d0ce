// Reductions, scans and filters. Each element of type T becomes an ACC through LIFT(x, y, i), where y
// is the element of a second input if DOT is set, and those are combined with COMBINE. That must be
// associative, and commutative too if COMMUTATIVE is set.
//
// `totals` folds a contiguous chunk for each work-group, and `finish` folds those, if there are several,
// into the result.
// `scan` writes the running values, or with FILTER the elements whose LIFT is 1. It starts from the
// totals of the earlier chunks. With LOOKBACK it needs no such pass, but then combines in an order that
// varies, which only integer sums can bear.
#include "common.cl"

// seed is the bits of the identity.
#define FOLD_PARAMS SPAN(x), SPAN(y), uint n, uint chunk, ulong seed, global void *partials
#define FOLD_OPEN \
	OPEN(const T, x); \
	OPEN(const T, y); \
	const ACC identity = IDENTITY

#ifdef EXTREME
// A minimum or a maximum is the least pair of a rank and an index, so it is the first of its equals.
// A NaN has the least rank either way. T is unsigned, and EXTREME has the bits that turn it into a rank.
#include "order.cl"
INLINE T rank_of(T x) { return !IS_FLOAT ? x ^ EXTREME : is_nan_bits(x) ? 0 : float_rank(x) ^ EXTREME; }
#if WIDE
#define ACC ulong2
#define LIFT(x, y, i) (ulong2)(rank_of(x), (ulong)(i))
#define INDEX_OF(acc) (uint)(acc).y
INLINE ACC least(ACC a, ACC b) { return a.x < b.x || (a.x == b.x && a.y < b.y) ? a : b; }
#else
#define ACC ulong
#define LIFT(x, y, i) ((ulong)rank_of(x) << 32 | (i))
#define INDEX_OF(acc) (uint)(acc)
#define least min
#endif
#define COMBINE least
#define IDENTITY (ACC)ULONG_MAX
#define STORE_RESULT(out, acc) *out = want_index ? INDEX_OF(acc) : x[INDEX_OF(acc)]
#else
#define STORE_RESULT(out, acc) *out = acc
#endif

#if SCAN
#define TOTALS_PARAMS FOLD_PARAMS EACH_CONSTANT(CONSTANT_PARAM)
#define STORE_TOTAL(acc) ((global ACC *)partials)[GROUP] = acc
#else
#define TOTALS_PARAMS FOLD_PARAMS, SPAN(out), uint want_index
#define STORE_TOTAL(acc) \
	OPEN(T, out); \
	if (get_num_groups(0) == 1) STORE_RESULT(out, acc); \
	else ((global ACC *)partials)[GROUP] = acc
#endif

#if CHUNKS
#include "fold_chunks.cl"
#else
#include "fold_tiles.cl"
#endif

#if !SCAN
// One work-group folds the n totals.
KERNEL finish(TOTALS_PARAMS) {
	FOLD_OPEN;
	DECLARE_WORK;
	ACC total = fold_partials(partials, n, identity, work);
	if (ITEM == 0) { STORE_TOTAL(total); }
}
#endif
