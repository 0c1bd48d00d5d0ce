// Reorders values that are too odd or too large to travel with their keys. Each is `parts` units of the
// type T. The keys are sorted with the values' indices, which `number` makes.
#include "common.cl"

#if CHUNKS
#define EACH(i, n) for (size_t each = ((n) + get_num_groups(0) - 1) / get_num_groups(0), i = GROUP * each; i < min((size_t)(n), (GROUP + 1) * each); i++)
#else
#define EACH(i, n) for (size_t i = get_global_id(0); i < (n); i += get_global_size(0))
#endif

// Also copies the values to where gather reads them from.
KERNEL number(global uint *indices, global void *copy, SPAN(values), uint n, uint parts) {
	OPEN(const T, values);
	EACH(i, n) indices[i] = i;
	EACH(i, (size_t)n * parts) ((global T *)copy)[i] = values[i];
}

KERNEL gather(global const uint *indices, global const void *copy, SPAN(values), uint n, uint parts) {
	OPEN(T, values);
	EACH(i, (size_t)n * parts) values[i] = ((global const T *)copy)[(size_t)indices[i / parts] * parts + i % parts];
}
