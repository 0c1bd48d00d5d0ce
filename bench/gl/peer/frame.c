// A shared frame in plain C. It is loaded into the benchmark, so that both sides draw with the same
// queue and kernel into the same texture.

#include <stddef.h>
#include <stdint.h>

typedef void *handle;

int clSetKernelArg(handle kernel, uint32_t index, size_t size, const void *value);
int clEnqueueNDRangeKernel(handle queue, handle kernel, uint32_t dimensions, const size_t *offset, const size_t *global,
                           const size_t *local, uint32_t waits, const handle *list, handle *event);
int clEnqueueAcquireGLObjects(handle queue, uint32_t n, const handle *objects, uint32_t waits, const handle *list, handle *event);
int clEnqueueReleaseGLObjects(handle queue, uint32_t n, const handle *objects, uint32_t waits, const handle *list, handle *event);
int clFinish(handle queue);

// frames draws the frames first to last, and returns 0 or an OpenCL code.
int frames(handle queue, handle kernel, handle image, size_t width, size_t height, int first, int last,
           void glFinish(void)) {
    size_t range[] = {width, height};
    int code = clSetKernelArg(kernel, 0, sizeof image, &image);
    for (int frame = first; frame <= last && !code; frame++) {
        glFinish();
        (void)((code = clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL)) ||
               (code = clSetKernelArg(kernel, 1, sizeof frame, &frame)) ||
               (code = clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL)) ||
               (code = clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL)) ||
               (code = clFinish(queue)));
    }
    return code;
}
