package cl

import (
	"runtime"
	"sync/atomic"
)

// orZero lets the accessors of a nil object return zero values.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func union[T ~uint64](opts []T) (all T) {
	for _, o := range opts {
		all |= o
	}
	return all
}

// keepAlive keeps a value of the user's from being collected, and so closed, before this point.
func keepAlive[T any](p *T) { runtime.KeepAlive(p) }

func isReady(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

func describe(what string, closed bool) string {
	if closed {
		return what + " (closed)"
	}
	return what
}

func raise(v *atomic.Uint64, to uint64) {
	for old := v.Load(); old < to && !v.CompareAndSwap(old, to); old = v.Load() {
	}
}
