// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key is the seed, and
// block b of the stream, with the counter (b, 0, 0, 0), gives four 32-bit elements or two 64-bit ones.
// BITS is the unsigned type of T's size.
#include "common.cl"

INLINE uint4 philox(uint block, ulong seed) {
	uint4 c = (uint4)(block, 0, 0, 0);
	uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
	UNROLL for (int round = 0; round < 10; round++) {
		const ulong a = (ulong)0xD2511F53u * c.x, b = (ulong)0xCD9E8D57u * c.z;
		c = (uint4)((uint)(b >> 32) ^ c.y ^ key.x, (uint)b, (uint)(a >> 32) ^ c.w ^ key.y, (uint)a);
		key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
	}
	return c;
}

INLINE void make_quad(global T *out, uint i, uint n, ulong seed) {
#if WIDE
	const uint4 a = philox(i / 2, seed), b = philox(i / 2 + 1, seed);
	const BITS bits[4] = {upsample(a.y, a.x), upsample(a.w, a.z), upsample(b.y, b.x), upsample(b.w, b.z)};
#define UNIT(bits) ((T)((bits) >> 11) * 0x1p-53)
#else
	const uint4 a = philox(i / 4, seed);
	const BITS bits[4] = {a.x, a.y, a.z, a.w};
#define UNIT(bits) ((T)((bits) >> 8) * 0x1p-24f)
#endif
	T quad[4];
#if NORMAL
	// The Box-Muller transform makes two normal numbers of two uniform ones.
	UNROLL for (uint e = 0; e < 4; e += 2) {
		const T radius = sqrt(-2 * log(1 - UNIT(bits[e]))), half_turns = 2 * UNIT(bits[e + 1]);
		quad[e] = radius * cospi(half_turns);
		quad[e + 1] = radius * sinpi(half_turns);
	}
#elif IS_FLOAT
	UNROLL for (uint e = 0; e < 4; e++) quad[e] = UNIT(bits[e]);
#else
	UNROLL for (uint e = 0; e < 4; e++) quad[e] = bits[e];
#endif
	STORE_QUAD(T, quad, out, i, n);
}

KERNEL generate(SPAN(out), uint n, uint chunk, ulong seed) {
	OPEN(T, out);
	for (uint i = GROUP * chunk + 4 * ITEM; i < min(n, (GROUP + 1) * chunk); i += 4 * THREADS) make_quad(out, i, n, seed);
}
