// Kernels for the tests of gocl gen. `Backquotes`, "quotes" and façades stay text, and so does
//go:generate false
#include "../common/real.h"
#include <shapes.h>

typedef global real *reals;
typedef float matrix[2][2];

kernel void add_one(reals values) { values[get_global_id(0)] += 1; }
kernel void addOne(global int *values) { values[get_global_id(0)] += 100; }
kernel void close(global int *out) { *out = 7; }

// Reads every field of a struct that comes by value.
kernel void flatten(body_t b, global float *out) {
    float fields[] = {b.kind, b.position.z, b.mass, b.length, b.moons[2].id, b.moons[2].phase, b.moons[1].orbit.y,
                      b.grid[1][2], b.at_x, b.at_y, b.mode, b.range[1].low, b.range[1].high, b.seen, b.type, b.wide, b.Wide};
    for (int i = 0; i < 17; i++) out[i] = fields[i];
}

kernel void advance(global struct body *bodies, step_mode_t mode, constant packed_pixel *pixels, global const matrix *m) {
    size_t i = get_global_id(0);
    bodies[i].mode = mode;
    bodies[i].mass = pixels[i].color.w + pixels[i].count + m[i][1][0];
}

// The names are Go's keywords and types, those that generated code uses, and the same but for spelling.
kernel void names(global long *out, char type, uchar func, short range, ushort map, int len, unsigned int queue, long work,
                  ulong cl, float float32, int a_b, int aB, int _, int prog, int step, int4 go, float3 var) {
    long all[] = {type, func, range, map, len, queue, work, cl, float32, a_b, aB, _, prog, step, go.w, var.z};
    for (int i = 0; i < 16; i++) out[i] = all[i];
}

#define SCALE(T) kernel void JOIN(scale_, T)(global T *v, T by) { v[get_global_id(0)] *= by; }
SCALE(int)
SCALE(float4)

kernel void reverse(global int *values, local int *tile, local void *spare, global void *raw) {
    size_t i = get_local_id(0);
    tile[i] = values[i];
    ((local uchar *)spare)[i] = ((global uchar *)raw)[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[i] = tile[get_local_size(0) - 1 - i] + ((local uchar *)spare)[i];
}

kernel void pick(read_only image2d_t picture, sampler_t sampler, int2 at, global float4 *out) {
    *out = read_imagef(picture, sampler, at);
}

// A macro that comes after the declarations must not disturb the questions about them.
#define mass 1
