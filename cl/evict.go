package cl

import (
	"runtime"
	"sync"
)

// A device fetches what a core has just written, and still has in its own cache, at a third of the bus's
// rate. In a long transfer later pieces push it out. After the last ones, an evictor does.
const (
	coreCache   = 3 << 20 // more than any core has to itself
	ballastSize = 4 << 20
	evictStep   = 64 << 10
	cacheLine   = 64
)

// ballastMemory is outside the heap, where it would put off collections, and takes no room until it is written.
var ballastMemory [ballastSize]byte

// ballast is written once, or all its pages would be the same one.
var ballast = sync.OnceValue(func() []byte {
	for i := 0; i < ballastSize; i += cacheLine {
		ballastMemory[i] = 1
	}
	return ballastMemory[:]
})

// An evictor empties the cache of the core that it runs on by reading other memory.
type evictor struct{ at, left int }

func (e *evictor) restart() { e.left = coreCache }

// step does a little of that, and reports whether there was any to do.
func (e *evictor) step() bool {
	if e.left <= 0 {
		return false
	}
	var sum byte
	for i, part := 0, ballast()[e.at:][:evictStep]; i < len(part); i += cacheLine {
		sum += part[i]
	}
	runtime.KeepAlive(sum)
	e.at, e.left = (e.at+evictStep)%ballastSize, e.left-evictStep
	return true
}
