// The magnitude of the 3x3 Sobel gradient, rounded down and clamped to 255, with a border of zeros.
// Both images are one byte a pixel, row after row. Each work-item makes one pixel; the range may be padded.
kernel void sobel(global uchar *out, global const uchar *in, int width, int height) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= width || y >= height) return;
	size_t at = (size_t)y * width + x;
	int magnitude = 0;
	if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
		global const uchar *above = in + at - width, *here = in + at, *below = in + at + width;
		int gx = above[1] - above[-1] + 2 * (here[1] - here[-1]) + below[1] - below[-1];
		int gy = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
		// The half keeps a whole root from falling short, however a device rounds its sqrt.
		magnitude = (int)sqrt(min(gx * gx + gy * gy, 255 * 255) + 0.5f);
	}
	out[at] = magnitude;
}
