// A scan across a work-group, of values of the type ACC with the associative operator COMBINE.
// Values combine from left to right, in an order that depends on nothing but THREADS.
#pragma once
#include "common.cl"

#if PTX
#define GROUP_WORK WARPS

INLINE ACC shuffle_up(ACC x, uint by) {
	union { ACC value; uint words[sizeof(ACC) / 4]; } u = {x};
	UNROLL for (uint w = 0; w < sizeof(ACC) / 4; w++)
		asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(u.words[w]) : "r"(by));
	return u.value;
}
#else
#define GROUP_WORK (WARPS + THREADS)
#endif

// Returns what the earlier work-items' values combine to, and sets total to that of all.
// work has GROUP_WORK elements, and is free again on return.
INLINE ACC group_scan(ACC x, ACC identity, local ACC *work, ACC *total) {
#if PTX
	UNROLL for (uint by = 1; by < 32; by *= 2) {
		ACC left = shuffle_up(x, by);
		if (LANE >= by) x = COMBINE(left, x);
	}
	if (LANE == 31) work[WARP] = x;
	ACC in_warp = shuffle_up(x, 1);
	if (LANE == 0) in_warp = identity;
	BARRIER;
#else
	work[WARPS + ITEM] = x;
	BARRIER;
	if (ITEM < WARPS) {
		local ACC *warp = work + WARPS + 32 * ITEM;
		ACC run = identity;
		for (uint lane = 0; lane < 32; lane++) {
			ACC next = warp[lane];
			warp[lane] = run;
			run = COMBINE(run, next);
		}
		work[ITEM] = run;
	}
	BARRIER;
	ACC in_warp = work[WARPS + ITEM];
#endif
	ACC before = identity, run = identity;
	UNROLL for (uint w = 0; w < WARPS; w++) {
		if (w == WARP) before = run;
		run = COMBINE(run, work[w]);
	}
	BARRIER;
	*total = run;
	return COMBINE(before, in_warp);
}
