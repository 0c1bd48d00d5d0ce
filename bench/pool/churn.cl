// churn steps each value through a number of rounds of a xorshift generator: work of any wanted length,
// which the host can check.
kernel void churn(global uint *values, int rounds) {
    uint x = values[get_global_id(0)];
    for (int i = 0; i < rounds; i++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    values[get_global_id(0)] = x;
}
