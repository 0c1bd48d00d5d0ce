// What every kernel of the package shares.
//
// The host sets THREADS, the size of a work-group, and one of two shapes:
//   CHUNKS  each work-group is one work-item, which walks a contiguous chunk. It suits CPUs.
//   else    work-groups of at least 256 work on tiles, with local memory and barriers.
// Tiles assume nothing beyond OpenCL C 1.2, unless these are set too:
//   PTX       a warp is 32 work-items, and NVIDIA's instructions for it exist.
//   LOOKBACK  a work-group that has started keeps running, so a later one may wait for it.
// Without PTX a "warp" is just 32 neighbours, which meet at barriers.
//
// Buffers arrive as an untyped base and an offset in elements, so that any view will do.
// Lengths are below 2^31, so an index plus a tile fits a uint.
#pragma once

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL _Pragma("unroll")
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

#define SPAN(name) global void *name##_base, ulong name##_offset
#define OPEN(type, name) global type *name = (global type *)name##_base + name##_offset

#define ITEM ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define LANE (ITEM % 32)
#define WARP (ITEM / 32)
#define WARPS (THREADS / 32)

// A quad is four neighbouring elements, which move as one vector if their address allows.
#define IS_ALIGNED(p) ((size_t)(p) % (4 * sizeof *(p)) == 0)
#define LOAD_QUAD(type, quad, p, i, n) \
	if (IS_ALIGNED(p) && (i) + 4 <= (n)) { \
		PASTE(type, 4) v = *(global const PASTE(type, 4) *)((p) + (i)); \
		quad[0] = v.x, quad[1] = v.y, quad[2] = v.z, quad[3] = v.w; \
	} else { \
		UNROLL for (uint e = 0; e < 4; e++) quad[e] = (i) + e < (n) ? (p)[(i) + e] : 0; \
	}
#define STORE_QUAD(type, quad, p, i, n) \
	if (IS_ALIGNED(p) && (i) + 4 <= (n)) { \
		*(global PASTE(type, 4) *)((p) + (i)) = (PASTE(type, 4))(quad[0], quad[1], quad[2], quad[3]); \
	} else { \
		UNROLL for (uint e = 0; e < 4; e++) if ((i) + e < (n)) (p)[(i) + e] = quad[e]; \
	}

// The values that a user's expression names arrive as further parameters.
#ifndef EACH_CONSTANT
#define EACH_CONSTANT(F)
#endif
#define CONSTANT_PARAM(k, type) , type constant##k
#define CONSTANT_ARG(k, type) , constant##k

// Zeroes n words.
KERNEL clear(SPAN(words), uint n) {
	OPEN(uint, words);
	for (uint i = get_global_id(0); i < n; i += get_global_size(0)) words[i] = 0;
}

#if LOOKBACK
// Numbers the work-groups in the order in which they start, which get_group_id does not promise. The
// counter starts at zero, unless there is just one.
INLINE uint take_ticket(global uint *counter, local uint *shared) {
	if (ITEM == 0) *shared = get_num_groups(0) > 1 ? atomic_inc(counter) : 0;
	BARRIER;
	return *shared;
}
#endif

#if PTX
// Keeps the compiler from seeing through values that were packed to save registers.
#define KEEP_PACKED(word) asm volatile("" : "+r"(word))
#else
#define KEEP_PACKED(word)
#endif

// While a work-group waits for earlier ones it loads nothing, so each asks the cache for the tile that
// lies AHEAD bytes on.
#if PTX && LOOKBACK && AHEAD
#define PREFETCH_LATER_TILE(p, start, n) \
	UNROLL for (uint k = 0; k < TILE * sizeof *(p); k += THREADS * 128) { \
		const uint byte = k + ITEM * 128, later = (start) + (AHEAD + byte) / (uint)sizeof *(p); \
		if (byte < TILE * sizeof *(p) && later < (n)) asm volatile("prefetch.global.L2 [%0];" ::"l"((p) + later)); \
	}
#else
#define PREFETCH_LATER_TILE(p, start, n)
#endif
