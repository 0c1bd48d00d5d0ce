#ifndef SHAPES_H
#define SHAPES_H
#include "../common/real.h"

typedef enum { MODE_BACK = -1, MODE_STAY, MODE_FORWARD = 1 << 20 } step_mode_t;

struct moon {
    uchar id;
#ifdef SAMPLE_TAGGED
    uchar tag; /* fits in the padding, so the size stays */
#endif
    uchar phase;
    float2 orbit;
};

#define COORDINATES(X) X(x) X(y)
#define DECLARE(name) short JOIN(at_, name);

typedef struct body {
    char kind;
    float3 position;
    float mass, length;
    struct moon moons[SLOTS];
    int grid[2][SLOTS];
    COORDINATES(DECLARE)
#if __OPENCL_VERSION__ < 100
    it's never compiled;
#elif defined(SHAPES_H) && SLOTS > 2
    step_mode_t mode;
#else
    long mode;
#endif
    struct { ushort low; ulong high; } range[2];
    struct { uchar seen; signed char type; };
    int wide __attribute__((aligned(32)));
    int Wide;
} body_t;

typedef struct __attribute__((packed)) {
    int count;
    float4 color;
    bool lit[4];
} packed_pixel;

#endif
