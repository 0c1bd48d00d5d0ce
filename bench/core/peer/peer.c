// The plain C side of the benchmark: peer PLATFORM DEVICE SOURCE. See report.Peer for the protocol.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BATCH 256
#define WIDTH 4096 // bytes in a row of a rectangle or an image
#define CHECK(call) check((call), __LINE__)
#define MAKE(call) ({ cl_int status; __auto_type made = (call); CHECK(status); made; })
#define IS(s) (strcmp(name, s) == 0)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel tiny, spin, number;
static cl_mem small[6];
static cl_uint units;
static cl_bool unified;
static const char *source;

static void check(cl_int status, int line) {
	if (status == CL_SUCCESS) return;
	fprintf(stderr, "peer.c:%d: OpenCL error %d\n", line, status);
	exit(1);
}

static double seconds(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec + t.tv_nsec * 1e-9;
}

static double now(void) { return seconds(CLOCK_MONOTONIC); }

static cl_mem buffer(cl_mem_flags flags, size_t size, void *host) { return MAKE(clCreateBuffer(context, flags, size, host, &status)); }

static void zero(cl_mem m, size_t size) {
	cl_uint pattern = 0;
	for (size_t at = 0, most = 1 << 30; at < size; at += most) // NVIDIA's driver hangs on 8 GiB at once
		CHECK(clEnqueueFillBuffer(queue, m, &pattern, sizeof pattern, at, size - at < most ? size - at : most, 0, NULL, NULL));
}

static cl_program build(const char *text) {
	cl_program p = MAKE(clCreateProgramWithSource(context, 1, &text, NULL, &status));
	CHECK(clBuildProgram(p, 1, &device, "", NULL, NULL));
	return p;
}

static void await(cl_event e) {
	CHECK(clWaitForEvents(1, &e));
	clReleaseEvent(e);
}

static void launches(int changing) {
	size_t one = 1;
	for (cl_int i = 0; i < BATCH; i++) {
		cl_int n = changing ? 1000 + i : 1000;
		for (int a = 0; a < 3; a++) CHECK(clSetKernelArg(tiny, a, sizeof(cl_mem), &small[a + (changing ? i % 2 * 3 : 0)]));
		CHECK(clSetKernelArg(tiny, 3, sizeof n, &n));
		CHECK(clEnqueueNDRangeKernel(queue, tiny, 1, NULL, &one, NULL, 0, NULL, NULL));
	}
	CHECK(clFinish(queue));
}

static void launch_and_wait(cl_uint steps) {
	size_t global = units, local = 1;
	CHECK(clSetKernelArg(spin, 0, sizeof(cl_mem), &small[0]));
	CHECK(clSetKernelArg(spin, 1, sizeof steps, &steps));
	CHECK(clEnqueueNDRangeKernel(queue, spin, 1, NULL, &global, &local, 0, NULL, NULL));
	CHECK(clFinish(queue));
}

// What the trials of one size work on. It is made outside the timing.
static struct { size_t size; char *host, *pinned; cl_mem a, b, staging, image, other; } set;

static void prepare(size_t size) {
	if (set.size == size) return;
	if (set.pinned) CHECK(clEnqueueUnmapMemObject(queue, set.staging, set.pinned, 0, NULL, NULL));
	CHECK(clFinish(queue));
	cl_mem old[] = {set.a, set.b, set.staging, set.image, set.other};
	for (int i = 0; i < 5; i++) if (old[i]) clReleaseMemObject(old[i]);
	free(set.host);
	memset(&set, 0, sizeof set);
	set.size = size;
	set.host = memset(malloc(size), 1, size);
	zero(set.a = buffer(0, size, NULL), size);
	CHECK(clFinish(queue));
}

static cl_mem image(void) {
	cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
	cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH / 4, .image_height = set.size / WIDTH};
	return MAKE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, set.host, &status));
}

static void transfer(const char *name, size_t size) {
	size_t origin[3] = {0}, rect[3] = {WIDTH, size / WIDTH, 1}, pixels[3] = {WIDTH / 4, size / WIDTH, 1}, pitch;
	cl_uint pattern = 0x01020304;
	cl_float4 colour = {{1, 0, 0, 1}};
	cl_event e = NULL;
	void *mapped = NULL;
	cl_mem m = set.a;
	if (IS("write")) CHECK(clEnqueueWriteBuffer(queue, m, CL_TRUE, 0, size, set.host, 0, NULL, NULL));
	else if (IS("read")) CHECK(clEnqueueReadBuffer(queue, m, CL_TRUE, 0, size, set.host, 0, NULL, NULL));
	else if (IS("pinned-write")) CHECK(clEnqueueWriteBuffer(queue, m, CL_TRUE, 0, size, set.pinned, 0, NULL, NULL));
	else if (IS("pinned-read")) CHECK(clEnqueueReadBuffer(queue, m, CL_TRUE, 0, size, set.pinned, 0, NULL, NULL));
	else if (IS("WriteAsync")) CHECK(clEnqueueWriteBuffer(queue, m, CL_FALSE, 0, size, set.host, 0, NULL, &e));
	else if (IS("ReadAsync")) CHECK(clEnqueueReadBuffer(queue, m, CL_FALSE, 0, size, set.host, 0, NULL, &e));
	else if (IS("Fill")) CHECK(clEnqueueFillBuffer(queue, m, &pattern, sizeof pattern, 0, size, 0, NULL, &e));
	else if (IS("CopyFrom")) CHECK(clEnqueueCopyBuffer(queue, set.b, m, 0, 0, size, 0, NULL, &e));
	else if (IS("CopyRect")) CHECK(clEnqueueCopyBufferRect(queue, set.b, m, origin, origin, rect, 2 * WIDTH, 0, WIDTH, 0, 0, NULL, &e));
	else if (IS("WriteRect")) CHECK(clEnqueueWriteBufferRect(queue, set.b, CL_TRUE, origin, origin, rect, 2 * WIDTH, 0, WIDTH, 0, set.host, 0, NULL, NULL));
	else if (IS("ReadRect")) CHECK(clEnqueueReadBufferRect(queue, set.b, CL_TRUE, origin, origin, rect, 2 * WIDTH, 0, WIDTH, 0, set.host, 0, NULL, NULL));
	else if (IS("Map")) mapped = MAKE(clEnqueueMapBuffer(queue, m, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status));
	else if (IS("Image.Write")) CHECK(clEnqueueWriteImage(queue, set.image, CL_TRUE, origin, pixels, 0, 0, set.host, 0, NULL, NULL));
	else if (IS("Image.Read")) CHECK(clEnqueueReadImage(queue, set.image, CL_TRUE, origin, pixels, 0, 0, set.host, 0, NULL, NULL));
	else if (IS("Image.Fill")) CHECK(clEnqueueFillImage(queue, set.image, &colour, origin, pixels, 0, NULL, &e));
	else if (IS("Image.CopyFrom")) CHECK(clEnqueueCopyImage(queue, set.other, set.image, origin, origin, pixels, 0, NULL, &e));
	else if (IS("Image.CopyToBuffer")) CHECK(clEnqueueCopyImageToBuffer(queue, set.image, m, origin, pixels, 0, 0, NULL, &e));
	else if (IS("Image.CopyFromBuffer")) CHECK(clEnqueueCopyBufferToImage(queue, m, set.image, 0, origin, pixels, 0, NULL, &e));
	else if (IS("Image.Map")) mapped = MAKE(clEnqueueMapImage(queue, m = set.image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, origin, pixels, &pitch, NULL, 0, NULL, NULL, &status));
	else CHECK(CL_INVALID_VALUE);
	if (mapped) CHECK(clEnqueueUnmapMemObject(queue, m, mapped, 0, NULL, &e));
	if (e) await(e);
	// NVIDIA's blocking write returns once it has a copy, before the device has the data.
	else if (strstr(name, "rite")) CHECK(clFinish(queue));
}

static void request(size_t size) {
	size_t global = size / 4;
	cl_mem m = buffer(0, size, NULL);
	zero(m, size);
	CHECK(clSetKernelArg(number, 0, sizeof m, &m));
	CHECK(clEnqueueNDRangeKernel(queue, number, 1, NULL, &global, NULL, 0, NULL, NULL));
	CHECK(clEnqueueReadBuffer(queue, m, CL_TRUE, 0, size, set.host, 0, NULL, NULL));
	clReleaseMemObject(m);
}

// upload makes a buffer with contents in the faster of the two plain ways, and returns the time that took.
static double upload(size_t size) {
	double start = now();
	cl_mem m = unified ? buffer(CL_MEM_COPY_HOST_PTR, size, set.host) : buffer(0, size, NULL);
	if (!unified) {
		CHECK(clEnqueueWriteBuffer(queue, m, CL_TRUE, 0, size, set.host, 0, NULL, NULL));
		CHECK(clFinish(queue)); // as in transfer
	}
	double took = now() - start;
	clReleaseMemObject(m);
	return took;
}

// compile builds the source, and makes a kernel. A cold build is of a text that no cache has seen, and
// fetches its binary.
static void compile(int cold) {
	char *text = malloc(strlen(source) + 99);
	sprintf(text, "%s\nkernel void unique(global long *a) { a[0] = %.0f; }", source, cold ? seconds(CLOCK_REALTIME) * 1e6 : 0);
	cl_program p = build(text);
	clReleaseKernel(MAKE(clCreateKernel(p, "tiny", &status)));
	if (cold) {
		size_t size;
		CHECK(clGetProgramInfo(p, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
		text = realloc(text, size);
		CHECK(clGetProgramInfo(p, CL_PROGRAM_BINARIES, sizeof text, &text, NULL));
	}
	clReleaseProgram(p);
	free(text);
}

#include "calls.h"

static double trial(const char *name, size_t size, int count) {
	if (IS("core")) { // keeps this thread to one processor, or with a count of 0 frees it
		cpu_set_t allowed;
		memset(&allowed, count ? 0 : 0xff, sizeof allowed);
		CPU_SET(size, &allowed);
		return sched_setaffinity(0, sizeof allowed, &allowed);
	}
	if (name[0] == ':') return calls(name + 1, count);
	int moves = !IS("launch") && !IS("wait") && !IS("wait-cpu") && !IS("build");
	if (moves) prepare(size);
	if (strstr(name, "pinned") && !set.pinned) {
		set.staging = buffer(CL_MEM_ALLOC_HOST_PTR, size, NULL);
		set.pinned = memset(MAKE(clEnqueueMapBuffer(queue, set.staging, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status)), 1, size);
	}
	if ((strstr(name, "Copy") || strstr(name, "Rect")) && !set.b) zero(set.b = buffer(0, 2 * size, NULL), 2 * size);
	if (strstr(name, "Image") && !set.image) set.image = image(), set.other = image();
	CHECK(clFinish(queue));

	clockid_t clock = IS("wait-cpu") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
	double start = seconds(clock), uploads = 0;
	while (count-- > 0) {
		if (IS("launch")) launches(size);
		else if (IS("build")) compile(size);
		else if (!moves) launch_and_wait(size);
		else if (IS("request")) request(size);
		else if (IS("upload")) uploads += upload(size);
		else transfer(name, size);
	}
	return uploads > 0 ? uploads : seconds(clock) - start;
}

int main(int argc, char **argv) {
	cl_platform_id platforms[64];
	cl_device_id devices[64];
	if (argc != 4) return 2;
	CHECK(clGetPlatformIDs(64, platforms, NULL));
	CHECK(clGetDeviceIDs(platforms[atoi(argv[1])], CL_DEVICE_TYPE_ALL, 64, devices, NULL));
	device = devices[atoi(argv[2])];
	CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
	CHECK(clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL));
	context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
	queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
	program = build(source = argv[3]);
	tiny = MAKE(clCreateKernel(program, "tiny", &status));
	spin = MAKE(clCreateKernel(program, "spin", &status));
	number = MAKE(clCreateKernel(program, "number", &status));
	for (int i = 0; i < 6; i++) zero(small[i] = buffer(0, 4 * units, NULL), 4 * units);

	char name[64];
	size_t size;
	for (int count; scanf("%63s %zu %d", name, &size, &count) == 3; fflush(stdout)) printf("%.9f\n", trial(name, size, count));
}
