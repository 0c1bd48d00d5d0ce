// The kernels of sort.cl for a CPU. counts has a row for each digit, and a column for each chunk.

INLINE void count_digits(uint totals[DIGITS], global const T *keys, uint n, uint chunk, uint shift, ulong flip) {
	// Equal neighbours go to different counters, or each would wait for the one before.
	uint seen[4][DIGITS] = {{0}};
	const size_t end = min(n, (GROUP + 1) * chunk);
	size_t i = GROUP * chunk;
	for (; i + 4 <= end; i += 4) {
		UNROLL for (uint e = 0; e < 4; e++) seen[e][DIGIT(keys[i + e])]++;
	}
	for (; i < end; i++) seen[0][DIGIT(keys[i])]++;
	for (uint d = 0; d < DIGITS; d++) totals[d] = seen[0][d] + seen[1][d] + seen[2][d] + seen[3][d];
}

#if !ALONE
KERNEL count(PASS_PARAMS) {
	OPEN(const T, keys);
	uint totals[DIGITS];
	count_digits(totals, keys, n, chunk, shift, flip);
	for (uint d = 0; d < DIGITS; d++) counts[d * get_num_groups(0) + GROUP] = totals[d];
}
#endif

// Keys gather in a short line for each digit, and leave it together. Written one by one they would keep
// 256 places in the cache, which evict each other when they lie a power of two apart.
#define LINE (128 / (uint)sizeof(T))

// No processor foresees 256 streams of writes. PoCL ignores OpenCL's own prefetch.
#if defined(__x86_64__) || defined(__aarch64__)
#define WILL_WRITE(p) __builtin_prefetch((const void *)(size_t)(p), 1)
#else
#define WILL_WRITE(p) prefetch(p, 1)
#endif

// Writes a full line that ends at `to`, and asks for the memory of the next.
#define FLUSH(out, line) \
	UNROLL for (uint k = 0; k < LINE; k += 16) vstore16(vload16(0, line + k), 0, out + (to - slot) + k); \
	UNROLL for (uint k = 0; k < LINE; k += 64 / sizeof *out) WILL_WRITE(out + min(to + LINE - k, n - 1))

KERNEL scatter(SCATTER_PARAMS) {
	SCATTER_OPEN;
	T key_lines[DIGITS][LINE];
#if PAIRS
	V value_lines[DIGITS][LINE];
#define MOVE(to, d, slot) sorted_keys[to] = key_lines[d][slot], sorted_values[to] = value_lines[d][slot]
#else
#define MOVE(to, d, slot) sorted_keys[to] = key_lines[d][slot]
#endif
	uint start[DIGITS], next[DIGITS];
	EACH_PASS {
#if ALONE
		count_digits(next, keys, n, chunk, shift, flip);
		for (uint d = 0, place = 0; d < DIGITS; d++) start[d] = place, place += next[d], next[d] = start[d];
#else
		for (uint d = 0; d < DIGITS; d++) start[d] = next[d] = counts[d * get_num_groups(0) + GROUP];
#endif

		const size_t end = min(n, (GROUP + 1) * chunk);
		for (size_t i = GROUP * chunk; i < end; i++) {
			const T key = keys[i];
			const uint d = DIGIT(key), to = next[d]++, slot = to % LINE;
			key_lines[d][slot] = key;
#if PAIRS
			value_lines[d][slot] = values[i];
#endif
			if (slot < LINE - 1) continue;
			if (to - slot >= start[d]) {
				FLUSH(sorted_keys, key_lines[d]);
#if PAIRS
				FLUSH(sorted_values, value_lines[d]);
#endif
			} else { // the line's start is another chunk's
				for (uint at = start[d]; at <= to; at++) MOVE(at, d, at % LINE);
			}
		}
		for (uint d = 0; d < DIGITS; d++) {
			for (uint at = max(start[d], next[d] - next[d] % LINE); at < next[d]; at++) MOVE(at, d, at % LINE);
		}
		END_PASS;
	}
}
