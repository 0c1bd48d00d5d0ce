// Squares each element in place, one work-item for each. It needs nothing optional of a device.
kernel void square(global int *values) {
    size_t i = get_global_id(0);
    values[i] *= values[i];
}
