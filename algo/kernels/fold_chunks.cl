// The kernels of fold.cl for a CPU. They fold in blocks, so that a long float sum does not add small
// values to a large one all the way.
#define BLOCK 4096
#if COMMUTATIVE && !FILTER && !defined(EXTREME)
#define ADDING // which works on vectors as it is
#endif
#define DECLARE_WORK const int work = 0

INLINE ACC fold_partials(global const void *partials, uint n, ACC total, int work) {
	for (uint i = 0; i < n; i++) total = COMBINE(total, ((global const ACC *)partials)[i]);
	return total;
}

KERNEL totals(TOTALS_PARAMS) {
	FOLD_OPEN;
	const size_t end = min(n, (GROUP + 1) * chunk);
	ACC total = identity;
	for (size_t i = GROUP * chunk; i < end;) {
		const size_t stop = min(end, i + BLOCK);
		ACC block = identity;
#ifdef ADDING
		PASTE(T, 16) lanes = 0;
		for (; i + 16 <= stop; i += 16) lanes += LIFT(vload16(0, x + i), vload16(0, y + i), i);
		const PASTE(T, 4) quad = (lanes.lo.lo + lanes.lo.hi) + (lanes.hi.lo + lanes.hi.hi);
		block = (quad.x + quad.y) + (quad.z + quad.w);
#endif
		for (; i < stop; i++) block = COMBINE(block, LIFT(x[i], y[i], i));
		total = COMBINE(total, block);
	}
	STORE_TOTAL(total);
}

#if SCAN
KERNEL scan(FOLD_PARAMS, SPAN(out), uint inclusive, global uint *count EACH_CONSTANT(CONSTANT_PARAM)) {
	FOLD_OPEN;
	OPEN(T, out);
	const size_t end = min(n, (GROUP + 1) * chunk);
	size_t i = GROUP * chunk;
	ACC carry = fold_partials(partials, GROUP, identity, 0);
#if FILTER
	// Every element is stored, and kept by moving on, since a branch would be mispredicted. The place
	// after the chunk's last output is another chunk's, so the stores end with that output.
	size_t last = end;
	while (last > i && !LIFT(x[last - 1], 0, last - 1)) last--;
	for (; i < last; i++) {
		const T element = x[i];
		out[carry] = element;
		carry += LIFT(element, 0, i);
	}
	if (end == n) *count = carry;
#else
	while (i < end) {
		const size_t stop = min(end, i + BLOCK);
		ACC run = identity;
#ifdef ADDING
		// A sum is scanned eight at a time, by adding a vector to itself shifted by one, two and four.
		typedef PASTE(T, 8) vector;
		for (; i + 8 <= stop; i += 8) {
			vector v = vload8(0, x + i);
			v += (vector)(0, v.s0, v.s12, v.s3456);
			v += (vector)(0, 0, v.s01, v.s2345);
			v += (vector)(0, 0, 0, 0, v.s0123);
			vstore8(carry + (run + (inclusive ? v : (vector)(0, v.s0, v.s12, v.s3456))), 0, out + i);
			run += v.s7;
		}
#endif
		for (; i < stop; i++) {
			const ACC next = COMBINE(run, x[i]);
			out[i] = COMBINE(carry, inclusive ? next : run);
			run = next;
		}
		carry = COMBINE(carry, run);
	}
#endif
}
#endif
