// Builds only where the tuned kernels will. It is never run.
#define ACC uint
#define COMBINE(a, b) ((a) + (b))
#include "group.cl"

KERNEL probe(global uint *out) {
	asm volatile("{ .reg .pred set; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; }" : "+r"(out[0]));
	out[1] = shuffle_up(out[0], 1);
}
