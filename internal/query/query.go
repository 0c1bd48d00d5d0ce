// Package query wraps the calling convention that OpenCL's clGet...Info commands share.
package query

import (
	"strings"
	"unsafe"
)

// A Func is an info command with its object and parameter name filled in.
type Func func(size uintptr, value unsafe.Pointer, sizeRet *uintptr) error

// Of binds an info command that takes one object.
func Of[H ~uintptr, P ~uint32](get func(H, P, uintptr, unsafe.Pointer, *uintptr) error, h H, param P) Func {
	return func(size uintptr, value unsafe.Pointer, sizeRet *uintptr) error {
		return get(h, param, size, value, sizeRet)
	}
}

// Of2 binds an info command that takes an object and a device or an index.
func Of2[H ~uintptr, I any, P ~uint32](get func(H, I, P, uintptr, unsafe.Pointer, *uintptr) error, h H, i I, param P) Func {
	return func(size uintptr, value unsafe.Pointer, sizeRet *uintptr) error {
		return get(h, i, param, size, value, sizeRet)
	}
}

// Value asks for one value of fixed size.
func Value[T any](f Func) (T, error) {
	var v T
	err := f(unsafe.Sizeof(v), unsafe.Pointer(&v), nil)
	return v, err
}

// Slice asks for an array.
func Slice[T any](f Func) ([]T, error) {
	var size uintptr
	if err := f(0, nil, &size); err != nil || size == 0 {
		return nil, err
	}
	each := unsafe.Sizeof(*new(T))
	list := make([]T, (size+each-1)/each)
	if err := f(size, unsafe.Pointer(&list[0]), nil); err != nil {
		return nil, err
	}
	return list, nil
}

// String asks for text.
func String(f Func) (string, error) {
	b, err := Slice[byte](f)
	return Text(b), err
}

// Text returns the bytes before the first NUL.
func Text(b []byte) string {
	s, _, _ := strings.Cut(string(b), "\x00")
	return s
}

// List runs a command that counts objects when it is given no room, and else lists them.
func List[T any](get func(n uint32, list *T, count *uint32) error) ([]T, error) {
	var n uint32
	if err := get(0, nil, &n); err != nil || n == 0 {
		return nil, err
	}
	list := make([]T, n)
	if err := get(n, &list[0], nil); err != nil {
		return nil, err
	}
	return list, nil
}
