// band draws some rows of the picture into a texture, whose row 0 is the lowest. Its first pixel lies left
// pixels to the right of the point x + iy and bottom pixels above it, and pixels are spacing apart.
kernel void band(write_only image2d_t rows, real left, real bottom, real x, real y, real spacing, int iterations) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (all(at < get_image_dim(rows))) {
        write_imagef(rows, at, shade(x + (left + at.x) * spacing, y + (bottom + at.y) * spacing, iterations));
    }
}
