// Kernels for the tests. A gradient's pixel at x, y, z is the bytes x, 2y, 3z and 255.

kernel void plus(global int *a, int v) { a[get_global_id(0)] += v; }

float4 gradient(int x, int y, int z) { return (float4)(x, 2 * y, 3 * z, 255) / 255; }

kernel void gradient2(write_only image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, gradient(at.x, at.y, 0));
}

#ifdef VOLUMES
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
kernel void gradient3(write_only image3d_t image) {
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagef(image, at, gradient(at.x, at.y, at.z));
}
#endif

kernel void invert(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1 - read_imagef(from, at));
}
