package cl

import (
	"reflect"
	"unsafe"
)

// bytesOf returns the memory of a slice whose elements hold no pointers.
func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

// sliceOf is the reverse of bytesOf, for memory that is aligned for T.
func sliceOf[T any](b []byte) []T {
	n := len(b) / int(unsafe.Sizeof(*new(T)))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// elementsOf copies an array out of bytes of any alignment.
func elementsOf[T any](b []byte) []T {
	list := make([]T, len(b)/int(unsafe.Sizeof(*new(T))))
	copy(bytesOf(list), b)
	return list
}

// valueBytes returns the memory of an addressable value that holds no pointers.
func valueBytes(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// A pointer is an address that is given to the driver, or that came from it.
type pointer = unsafe.Pointer

func pointerTo[T any](p *T) pointer { return unsafe.Pointer(p) }
func startOf(b []byte) pointer      { return unsafe.Pointer(unsafe.SliceData(b)) }
func addressOf(b []byte) uintptr    { return uintptr(startOf(b)) }

// driverBytes returns memory that the driver owns.
func driverBytes(p pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// first returns what C takes for an array: nil if it is empty.
func first[T any](s []T) *T {
	if len(s) == 0 {
		return nil
	}
	return &s[0]
}

// A boxed is the inside of an interface value. A launch reads its arguments this way because a method
// call or reflection on any of them would move all of them to the heap, at each call.
type boxed struct {
	typ  uintptr // identifies the dynamic type
	data unsafe.Pointer
}

func unbox(arg *any) *boxed { return (*boxed)(unsafe.Pointer(arg)) }

// load returns the value of an argument that is not pointer-shaped, and is or starts with a T. For a
// pointer to a struct it returns the struct's first field.
func load[T any](b *boxed) T { return *(*T)(b.data) }

func (b *boxed) isNil() bool           { return b.data == nil }
func (b *boxed) bytes(size int) []byte { return unsafe.Slice((*byte)(b.data), size) }

// word returns a number of 1, 2, 4 or 8 bytes, zero-extended.
func (b *boxed) word(size int) uint64 {
	switch size {
	case 8:
		return load[uint64](b)
	case 4:
		return uint64(load[uint32](b))
	case 2:
		return uint64(load[uint16](b))
	}
	return uint64(load[uint8](b))
}
