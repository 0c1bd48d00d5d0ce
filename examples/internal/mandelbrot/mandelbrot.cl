// The Mandelbrot set, by escape time with smooth colours. One work-item draws one RGBA pixel.
//
// A pixel's colour depends on its place in the whole picture alone, not on the tile that it is drawn in.
// DOUBLE selects double precision, which the device must then have.

#pragma OPENCL FP_CONTRACT OFF // so that every device follows the same orbit

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

// shade returns the colour of the point x + iy, with channels from 0 to 1. Only the set itself is black.
float4 shade(real x, real y, int iterations) {
    real a = 0, b = 0, aa = 0, bb = 0;
    int n = 0;
    for (; n < iterations && aa + bb <= 256; n++) {
        b = 2 * a * b + y;
        a = aa - bb + x;
        aa = a * a;
        bb = b * b;
    }
    if (aa + bb <= 256) {
        return (float4)(0, 0, 0, 1);
    }
    float steps = fmax(0.0f, n + 3 - log2(log2((float)(aa + bb))));
    float3 wave = cos(2.9f * log2(1 + steps / 12) + (float3)(2.5f, 3.1f, 3.7f));
    return (float4)(0.52f + 0.48f * wave, 1);
}

// mandelbrot draws a tile of width × height pixels, row by row. Its first pixel lies left pixels to the
// right of the point x + iy and top pixels below it, and pixels are spacing apart.
kernel void mandelbrot(global uchar4 *pixels, int width, int height, real left, real top,
                       real x, real y, real spacing, int iterations) {
    int column = get_global_id(0), row = get_global_id(1);
    if (column < width && row < height) {
        float4 colour = shade(x + (left + column) * spacing, y - (top + row) * spacing, iterations);
        pixels[(size_t)row * width + column] = convert_uchar4_sat_rte(255 * colour);
    }
}
