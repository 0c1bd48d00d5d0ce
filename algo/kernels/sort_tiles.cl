// The kernels of sort.cl for a GPU. A chunk is one tile, of which each warp has ROWS rows of 32 keys.
// A work-group sorts its tile in local memory, so that each digit's keys leave as one run.
#define ACC uint
#define COMBINE(a, b) ((a) + (b))
#include "group.cl"

#define TILE (ROWS * THREADS)
#define PLACE(row) ((WARP * ROWS + (row)) * 32 + LANE)

#if LOOKBACK
// counts holds, for each pass, the digits' totals and then a ticket counter. Two arrays of states follow,
// each with a word for every digit of every tile. A pass uses one, and zeroes the other for the next.
#define PASS_WORDS (DIGITS + 32)
#define STATES(pass, tiles) (counts + PASSES * PASS_WORDS + (pass) % 2 * (size_t)(tiles) * DIGITS)
// A state is 0, or a tile's own count plus one, or this flag and where the next tile's keys go.
#define SETTLED 0x80000000u
// The earlier tiles are read several at a time, since each read takes as long as all of them.
#define REACH 4

KERNEL count(PASS_PARAMS) {
	OPEN(const T, keys);
	local uint seen[PASSES * DIGITS];
	for (uint i = ITEM; i < PASSES * DIGITS; i += THREADS) seen[i] = 0;
	const uint tiles = (n + TILE - 1) / TILE;
	for (size_t i = get_global_id(0); i < (size_t)tiles * DIGITS; i += get_global_size(0)) STATES(0, tiles)[i] = 0;
	BARRIER;
	for (uint at = GROUP * THREADS * 8 + ITEM; at < n; at += get_global_size(0) * 8) {
		T own[8];
		UNROLL for (uint r = 0; r < 8; r++) own[r] = at + r * THREADS < n ? keys[at + r * THREADS] : 0;
		UNROLL for (uint r = 0; r < 8; r++) if (at + r * THREADS < n) {
			UNROLL for (uint shift = 0; shift < 8 * PASSES; shift += 8) atomic_inc(&seen[shift / 8 * DIGITS + DIGIT(own[r])]);
		}
	}
	BARRIER;
	for (uint i = ITEM; i < PASSES * DIGITS; i += THREADS) {
		if (seen[i]) atomic_add(&counts[i / DIGITS * PASS_WORDS + i % DIGITS], seen[i]);
	}
}

// Returns where the tile's keys of one digit go, given that digit's column of states.
INLINE uint look_back(volatile global uint *column, uint tile) {
	uint before = 0;
	for (int other = tile - 1;;) {
		uint states[REACH];
		UNROLL for (int k = 0; k < REACH; k++) states[k] = column[(size_t)max(other - k, 0) * DIGITS];
		UNROLL for (int k = 0; k < REACH; k++) {
			if (states[k] & SETTLED) return before + (states[k] - SETTLED);
			if (states[k] == 0) break;
			before += states[k] - 1;
			other--;
		}
	}
}
#elif !ALONE
// counts has a row for each digit, and a column for each tile.
KERNEL count(PASS_PARAMS) {
	OPEN(const T, keys);
	local uint seen[DIGITS];
	if (ITEM < DIGITS) seen[ITEM] = 0;
	BARRIER;
	for (uint i = GROUP * TILE + ITEM; i < min(n, (GROUP + 1) * TILE); i += THREADS) atomic_inc(&seen[DIGIT(keys[i])]);
	BARRIER;
	if (ITEM < DIGITS) counts[ITEM * get_num_groups(0) + GROUP] = seen[ITEM];
}
#endif

// Returns the place of a key in the sorted tile, for one row of a warp. next holds the warp's next place
// for each digit.
#if PTX
#define DECLARE_PEERS const int peers_of = 0

INLINE uint rank_row(uint digit, local uint *next, int unused) {
	uint peers = ~0u; // the lanes that have the same digit
	UNROLL for (uint bit = 1; bit < DIGITS; bit *= 2) {
		uint alike;
		asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
			"vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }" : "=&r"(alike) : "r"(digit), "r"(bit));
		peers &= alike;
	}
	const uint last = 31 - clz(peers), up_to_own = popcount(peers << (31 - LANE));
	uint first_place = 0;
	if (LANE == last) first_place = atomic_add(&next[digit], up_to_own);
	asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(first_place) : "r"(last) : "memory");
	return first_place + up_to_own - 1;
}
#else
#define DECLARE_PEERS \
	local uint all_peers[WARPS][DIGITS]; \
	local uint *peers_of = all_peers[WARP]; \
	for (uint d = LANE; d < DIGITS; d += 32) peers_of[d] = 0

INLINE uint rank_row(uint digit, local uint *next, local uint *peers_of) {
	atomic_or(&peers_of[digit], 1u << LANE);
	BARRIER;
	const uint peers = peers_of[digit], place = next[digit] + popcount(peers << (31 - LANE)) - 1;
	BARRIER;
	if (peers >> LANE == 1) peers_of[digit] = 0, next[digit] = place + 1;
	BARRIER;
	return place;
}
#endif

KERNEL scatter(SCATTER_PARAMS) {
	SCATTER_OPEN;
	local union { T keys[TILE]; V values[PAIRS ? TILE : 1]; } sorted;
	local uint next[WARPS][DIGITS], moves[DIGITS], work[GROUP_WORK], ticket;
	DECLARE_PEERS;
	EACH_PASS {
		UNROLL for (uint d = 0; d < DIGITS; d += 32) next[WARP][d + LANE] = 0;
#if LOOKBACK
		const uint pass = shift / 8, tile = take_ticket(counts + pass * PASS_WORDS + DIGITS, &ticket);
		volatile global uint *column = STATES(pass, get_num_groups(0)) + ITEM;
#else
		const uint tile = GROUP;
		BARRIER;
#endif
		const uint size = min(n - tile * TILE, (uint)TILE);
		PREFETCH_LATER_TILE(keys, tile * TILE, n);
		keys += tile * TILE, values += tile * TILE;

		// Places past the end get the last digit, and so stay past the end.
#define OWN_DIGIT(r) (IS_FLOAT && PLACE(r) >= size ? DIGITS - 1 : DIGIT(own[r]))
		T own[ROWS];
		if (size == TILE) {
			UNROLL for (uint r = 0; r < ROWS; r++) own[r] = keys[PLACE(r)];
		} else {
			UNROLL for (uint r = 0; r < ROWS; r++) own[r] = PLACE(r) < size ? keys[PLACE(r)] : ~(T)flip;
		}
		UNROLL for (uint r = 0; r < ROWS; r++) atomic_inc(&next[WARP][OWN_DIGIT(r)]);
		BARRIER;

		// From here the first work-items each look after a digit.
		uint of_digit = 0, total, goes_to = 0;
		if (ITEM < DIGITS) {
			UNROLL for (uint w = 0; w < WARPS; w++) of_digit += next[w][ITEM];
		}
#if LOOKBACK
		if (ITEM < DIGITS) {
			if (tile > 0) column[(size_t)tile * DIGITS] = of_digit + 1;
			STATES(pass + 1, get_num_groups(0))[(size_t)tile * DIGITS + ITEM] = 0;
		}
		if (!PTX || tile == 0) goes_to = group_scan(ITEM < DIGITS ? counts[pass * PASS_WORDS + ITEM] : 0, 0, work, &total);
#elif !ALONE
		if (ITEM < DIGITS) goes_to = counts[ITEM * get_num_groups(0) + tile];
#endif
		const uint start = group_scan(of_digit, 0, work, &total);
		if (ITEM < DIGITS) {
			uint place = start;
			UNROLL for (uint w = 0; w < WARPS; w++) {
				const uint of_warp = next[w][ITEM];
				next[w][ITEM] = place;
				place += of_warp;
			}
		}
		BARRIER;

		// Registers are scarce, so what the values will need is packed: places two to a word, digits four.
		uint places[(ROWS + 1) / 2] = {0}, sorted_digits[(ROWS + 3) / 4] = {0};
#if PTX
		UNROLL
#endif
		for (uint r = 0; r < ROWS; r++) {
			const uint place = rank_row(OWN_DIGIT(r), next[WARP], peers_of);
			sorted.keys[place] = own[r];
			places[r / 2] |= place << r % 2 * 16;
			if (PAIRS) KEEP_PACKED(places[r / 2]);
		}
#if PAIRS
		V own_values[ROWS];
		if (size == TILE) {
			UNROLL for (uint r = 0; r < ROWS; r++) own_values[r] = values[PLACE(r)];
		} else {
			UNROLL for (uint r = 0; r < ROWS; r++) own_values[r] = PLACE(r) < size ? values[PLACE(r)] : 0;
		}
#endif
		if (ITEM < DIGITS) {
#if LOOKBACK
			if (tile > 0) goes_to = look_back(column, tile);
			column[(size_t)tile * DIGITS] = (goes_to + of_digit) | SETTLED;
#endif
			moves[ITEM] = ALONE ? 0 : goes_to - start;
		}
		BARRIER;

		UNROLL for (uint r = 0; r < ROWS; r++) {
			const uint i = r * THREADS + ITEM;
			const T key = sorted.keys[i];
			const uint digit = DIGIT(key);
			if (i < size) sorted_keys[moves[digit] + i] = key;
			sorted_digits[r / 4] |= digit << r % 4 * 8;
			if (PAIRS) KEEP_PACKED(sorted_digits[r / 4]);
		}
#if PAIRS
		BARRIER;
		UNROLL for (uint r = 0; r < ROWS; r++) sorted.values[(ushort)(places[r / 2] >> r % 2 * 16)] = own_values[r];
		BARRIER;
		UNROLL for (uint r = 0; r < ROWS; r++) {
			const uint i = r * THREADS + ITEM;
			if (i < size) sorted_values[moves[(uchar)(sorted_digits[r / 4] >> r % 4 * 8)] + i] = sorted.values[i];
		}
#endif
		END_PASS;
	}
}
