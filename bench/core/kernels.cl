// The kernels that gocl and the C program both run.

// Next to nothing, with four arguments.
kernel void tiny(global const float *a, global const float *b, global float *sum, int n) { sum[0] = a[0] + b[0] + n; }

// A chain of n dependent steps for each work-item.
kernel void spin(global uint *a, uint n) {
	uint x = a[get_global_id(0)];
	for (uint i = 0; i < n; i++) x = x * x + 1664525u;
	a[get_global_id(0)] = x;
}

// One pass over a buffer.
kernel void number(global uint *a) { a[get_global_id(0)] += get_global_id(0); }
