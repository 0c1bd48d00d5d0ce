// Package cl runs OpenCL kernels from Go, safely and without cgo.
//
// [Open] a context on the best device, [Context.Build] a program, copy slices to the device with
// [BufferOf], [Queue.Launch] a kernel, and [Buffer.Read] the result.
//
// These rules hold throughout:
//
//   - Every object is safe for concurrent use. A kernel's arguments belong to one launch, and are
//     checked against its signature.
//   - A call that waits takes a [context.Context], and returns promptly when that ends. A kernel or a
//     compile that is running cannot be stopped: it goes on in the background.
//   - When a blocking call returns, its slice is the caller's alone. An asynchronous call keeps its
//     slice alive until the command ends.
//   - Close is idempotent, and what is dropped without it is freed by the garbage collector. Closing a
//     context closes all that it made.
//   - Sizes count elements. Empty buffers, slices and ranges are valid, and do nothing.
//   - Errors work with [errors.Is] and [errors.As], down to the [raw.Code] of the driver.
//
// docs/safety.md lists what is beyond the package's control.
package cl
