// paint writes the low bytes of each pixel's place and of the frame's number: as little work as a frame can be.
kernel void paint(write_only image2d_t image, int frame) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, (float4)(at.x & 255, at.y & 255, frame & 255, 255) / 255);
}
