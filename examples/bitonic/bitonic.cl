// A bitonic sort of a power of two of keys. It merges runs of 2, 4, 8... keys, each in steps that compare
// keys half as far apart as the step before. Each work-item orders one pair a step.

// The index of the first key of a work-item's pair.
uint first_of(uint item, uint distance) { return 2 * item - item % distance; }

// Runs go up and down in turn, so that two neighbours make one bitonic sequence.
#define ORDER(keys, i, distance, up) { \
	uint low = min(keys[i], keys[i + distance]), high = max(keys[i], keys[i + distance]); \
	keys[i] = up ? low : high; \
	keys[i + distance] = up ? high : low; \
}

// One step, between keys that are too far apart for a work-group.
kernel void far(global uint *keys, uint run, uint distance) {
	uint i = first_of(get_global_id(0), distance);
	ORDER(keys, i, distance, !(i & run));
}

// All the steps that stay within a work-group's keys, for the runs from first_run to last_run. The keys
// cross to local memory once, and a barrier takes the place of a launch between steps.
kernel void near(global uint *keys, local uint *tile, uint first_run, uint last_run) {
	uint item = get_local_id(0), items = get_local_size(0), start = 2 * items * get_group_id(0);
	for (uint i = item; i < 2 * items; i += items) tile[i] = keys[start + i];
	for (uint run = first_run; run <= last_run; run *= 2) {
		for (uint distance = min(run / 2, items); distance > 0; distance /= 2) {
			barrier(CLK_LOCAL_MEM_FENCE);
			uint i = first_of(item, distance);
			ORDER(tile, i, distance, !((start + i) & run));
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint i = item; i < 2 * items; i += items) keys[start + i] = tile[i];
}
