// Sets each element of out to the user's expression of the inputs' elements at the same index.
// EACH_INPUT(F) expands to F(number, type) for each input. A GPU's work-item makes one quad.
#include "common.cl"

#define INPUT_PARAM(k, type) , SPAN(in##k)
#define INPUT_OPEN(k, type) OPEN(const type, in##k);
#define INPUT_AT(k, type) , in##k[i]
#define INPUT_LOAD(k, type) type quad##k[4]; LOAD_QUAD(type, quad##k, in##k, i, n);
#define INPUT_OF_QUAD(k, type) , quad##k[part]

KERNEL map(SPAN(out), uint n, uint chunk EACH_INPUT(INPUT_PARAM) EACH_CONSTANT(CONSTANT_PARAM)) {
	OPEN(T, out);
	EACH_INPUT(INPUT_OPEN)
#if CHUNKS
	const size_t end = min(n, (GROUP + 1) * chunk);
	for (size_t i = GROUP * chunk; i < end; i++) out[i] = gocl_user(i EACH_INPUT(INPUT_AT) EACH_CONSTANT(CONSTANT_ARG));
#else
	const uint i = 4 * get_global_id(0);
	EACH_INPUT(INPUT_LOAD)
	T results[4];
	UNROLL for (uint part = 0; part < 4; part++) {
		results[part] = i + part < n ? gocl_user(i + part EACH_INPUT(INPUT_OF_QUAD) EACH_CONSTANT(CONSTANT_ARG)) : 0;
	}
	STORE_QUAD(T, results, out, i, n);
#endif
}
