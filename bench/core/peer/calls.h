// The C side of calls.go: for each of gocl's other calls, the driver calls that do the same job.

static cl_event start(cl_event after) {
	size_t one = 1;
	cl_event e;
	CHECK(clSetKernelArg(number, 0, sizeof(cl_mem), &small[0]));
	CHECK(clEnqueueNDRangeKernel(queue, number, 1, NULL, &one, NULL, after != NULL, after ? &after : NULL, &e));
	return e;
}

static void CL_CALLBACK post(cl_event e, cl_int status, void *semaphore) { sem_post(semaphore); }

// Returns 0 if the name is not that of a command.
static int command(const char *name) {
	static cl_command_queue profiled;
	cl_event e = NULL;
	if (IS("Start")) e = start(NULL);
	else if (IS("Marker")) CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &e));
	else if (IS("Barrier")) CHECK(clEnqueueBarrierWithWaitList(queue, 0, NULL, &e));
	else if (IS("Finish")) CHECK(clFinish(queue));
	else if (IS("Get")) CHECK(clEnqueueReadBuffer(queue, set.a, CL_TRUE, 4, 4, set.host, 0, NULL, NULL));
	else if (IS("Migrate")) CHECK(clEnqueueMigrateMemObjects(queue, 1, &set.a, 0, 0, NULL, &e));
	else if (IS("WaitAll")) {
		cl_event all[BATCH];
		for (int i = 0; i < BATCH; i++) all[i] = start(NULL);
		CHECK(clWaitForEvents(BATCH, all));
		for (int i = 0; i < BATCH; i++) clReleaseEvent(all[i]);
	} else if (IS("Done") || IS("OnComplete")) {
		sem_t done;
		sem_init(&done, 0, 0);
		CHECK(clSetEventCallback(e = start(NULL), CL_COMPLETE, post, &done));
		CHECK(clFlush(queue));
		sem_wait(&done);
	} else if (IS("NewUserEvent")) {
		cl_event gate = MAKE(clCreateUserEvent(context, &status));
		e = start(gate);
		CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
		clReleaseEvent(gate);
	} else if (IS("Profile")) {
		if (!profiled) profiled = MAKE(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
		cl_ulong time;
		CHECK(clEnqueueCopyBuffer(profiled, small[1], small[2], 0, 0, 4, 0, NULL, &e));
		CHECK(clWaitForEvents(1, &e));
		for (int i = 0; i < 4; i++) CHECK(clGetEventProfilingInfo(e, CL_PROFILING_COMMAND_QUEUED + i, sizeof time, &time, NULL));
	} else if (IS("Slice")) {
		cl_buffer_region part = {4096, 4};
		cl_mem view = MAKE(clCreateSubBuffer(set.a, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status));
		size_t one = 1;
		CHECK(clSetKernelArg(number, 0, sizeof view, &view));
		CHECK(clEnqueueNDRangeKernel(queue, number, 1, NULL, &one, NULL, 0, NULL, &e));
		clReleaseMemObject(view);
	} else if (IS("overlap")) {
		cl_mem temporary = buffer(0, set.size - 4, NULL);
		CHECK(clEnqueueCopyBuffer(queue, set.a, temporary, 0, 0, set.size - 4, 0, NULL, NULL));
		CHECK(clEnqueueCopyBuffer(queue, temporary, set.a, 0, 4, set.size - 4, 0, NULL, &e));
		clReleaseMemObject(temporary);
	} else if (IS("pattern")) {
		static const cl_uint pattern[4] = {1, 2, 3, 4}; // the nearest size that a driver takes
		CHECK(clEnqueueFillBuffer(queue, set.a, pattern, sizeof pattern, 0, set.size, 0, NULL, &e));
	} else return 0;
	if (e) await(e);
	return 1;
}

// Returns 0 if the name is not that of a call which makes an object.
static int object(const char *name) {
	cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
	if (IS("NewContext")) {
		cl_context c = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
		clReleaseCommandQueue(MAKE(clCreateCommandQueue(c, device, 0, &status)));
		clReleaseContext(c);
	} else if (IS("NewQueue")) clReleaseCommandQueue(MAKE(clCreateCommandQueue(context, device, 0, &status)));
	else if (IS("NewBuffer")) clReleaseMemObject(buffer(0, 4, NULL));
	else if (IS("BufferOver")) clReleaseMemObject(buffer(CL_MEM_USE_HOST_PTR, set.size, set.host));
	else if (IS("SharedVirtual")) clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0));
	else if (IS("NewPipe")) clReleaseMemObject(MAKE(clCreatePipe(context, 0, 4, 1024, NULL, &status)));
	else if (IS("NewSampler")) clReleaseSampler(MAKE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status)));
	else if (IS("NewImage") || IS("ImageOver")) {
		cl_image_desc plain = {CL_MEM_OBJECT_IMAGE2D, 33, 31}, over = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1024, .buffer = set.a};
		clReleaseMemObject(MAKE(clCreateImage(context, 0, &format, IS("NewImage") ? &plain : &over, NULL, &status)));
	} else if (IS("ImageFormats")) {
		cl_image_format all[512];
		CHECK(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 512, all, NULL));
	} else if (IS("Devices")) {
		cl_platform_id platforms[64];
		cl_device_id devices[64];
		cl_uint n;
		CHECK(clGetPlatformIDs(64, platforms, &n));
		while (n-- > 0) clGetDeviceIDs(platforms[n], CL_DEVICE_TYPE_ALL, 64, devices, NULL);
	} else if (IS("Info") || IS("Properties")) {
		static char answer[1 << 16];
		for (cl_device_info i = CL_DEVICE_TYPE; i < CL_DEVICE_TYPE + 0x73; i++) clGetDeviceInfo(device, i, sizeof answer, answer, NULL);
	} else if (IS("SplitEqually")) {
		cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
		cl_device_id parts[units];
		CHECK(clCreateSubDevices(device, equally, units, parts, NULL));
		for (cl_uint i = 0; i < units; i++) clReleaseDevice(parts[i]);
	} else return 0;
	return 1;
}

static unsigned char *binary(size_t *size) {
	CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
	unsigned char *bytes = malloc(*size);
	CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
	return bytes;
}

static void of_program(const char *name) {
	static size_t size;
	static const unsigned char *saved;
	static cl_program compiled;
	cl_program p = NULL;
	if (IS("Kernel")) clReleaseKernel(MAKE(clCreateKernel(program, "tiny", &status)));
	else if (IS("Binary") || IS("Save")) free(binary(&size));
	else if (IS("Load") || IS("BuildBinaries")) {
		if (!saved) saved = binary(&size);
		p = MAKE(clCreateProgramWithBinary(context, 1, &device, &size, &saved, NULL, &status));
		CHECK(clBuildProgram(p, 1, &device, "", NULL, NULL));
	} else if (IS("Compile")) {
		if (compiled) clReleaseProgram(compiled);
		compiled = MAKE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
		CHECK(clCompileProgram(compiled, 1, &device, "", 0, NULL, NULL, NULL, NULL));
	} else if (IS("Link")) p = MAKE(clLinkProgram(context, 1, &device, "", 1, &compiled, NULL, NULL, &status));
	else CHECK(CL_INVALID_VALUE);
	if (p) clReleaseProgram(p);
}

static double calls(const char *name, int count) {
	prepare(12 << 18);
	double began = now();
	while (count-- > 0) if (!command(name) && !object(name)) of_program(name);
	return now() - began;
}
