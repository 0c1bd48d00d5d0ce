// Raises each colour channel, from 0 to 1, to a power, and keeps alpha. One work-item makes one pixel;
// the range may be padded.
kernel void correct(write_only image2d_t out, read_only image2d_t in, float gamma) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	if (at.x >= get_image_width(in) || at.y >= get_image_height(in)) return;
	float4 pixel = read_imagef(in, at);
	// Devices may round either way when they write, so the nearest level is chosen here.
	float3 level = rint(255 * pow(pixel.xyz, (float3)gamma));
	write_imagef(out, at, (float4)((level + 0.25f) / 255, pixel.w + 0.25f / 255));
}
