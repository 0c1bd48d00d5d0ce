// Package clgl lets OpenCL kernels work on OpenGL's buffers, textures and renderbuffers.
//
// [Open] a context while an OpenGL context is current, wrap objects with [Buffer], [Texture] and
// [Renderbuffer], and use them inside [Context.Acquire] like any other buffer or image. Where the driver
// can share them nothing is copied. Elsewhere Acquire copies, and the same program works.
//
// The package works beside any OpenGL library, over GLX, EGL, WGL or CGL, and needs OpenGL 3.2 or
// OpenGL ES 3.1. It leaves OpenGL's bindings and pixel-store state as they were, and clears its error flags.
//
// # Threads
//
// Open, NewContext, Buffer, Texture, Renderbuffer and Acquire need the thread where the OpenGL context is
// current, so their goroutine must have called [runtime.LockOSThread]. On any other they fail with
// [ErrNoContext]. Everything else may be called from any goroutine.
package clgl
