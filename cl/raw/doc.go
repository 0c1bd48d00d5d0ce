// Package raw is the OpenCL C API, one to one, without cgo. It is as unsafe as C: use package cl
// unless you need a call that it lacks.
//
// Names lose their prefix: clCreateBuffer is [CreateBuffer], cl_mem is [Mem], and CL_MEM_READ_ONLY is
// [MEM_READ_ONLY]. A result code, or an errcode_ret parameter, becomes an error of type [Code].
// Commands of extensions are methods of [Extensions].
//
// The first call loads the OpenCL library: the one that GOCL_LIBRARY names, or else the system's. If
// there is none, every call returns [ErrNoLibrary]. A command that the library lacks returns an error
// that matches [errors.ErrUnsupported]. A command that the library has, but that is newer than the
// platform's version, is the caller's mistake, as in C.
//
// A pointer argument stays valid until the call returns. Memory that the driver uses after that, as
// in a non-blocking read, must be kept with a [runtime.Pinner], and so must Go memory that an argument
// points to indirectly.
package raw

// A Callback is the address of a C function, such as purego.NewCallback returns. Zero is none.
type Callback uintptr
