package cl

import (
	"sync"

	"github.com/ebitengine/purego"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
)

// A process can make only so many C callbacks, and never frees them, so there is one for each C
// signature and its user data says what to do. They run on the driver's threads, and must not block.

var errorCallback = sync.OnceValue(func() raw.Callback {
	return raw.Callback(purego.NewCallback(func(message, _, _, id uintptr) uintptr {
		known, _ := cores.Load(id)
		if core, ok := known.(*core); ok {
			if c := core.user.Value(); c != nil {
				c.notify(ffi.GoString(message))
			}
		}
		return 0
	}))
})

// destructors maps the user data of a destructor callback to its func().
var destructors sync.Map

var destructorCallback = sync.OnceValue(func() raw.Callback {
	return raw.Callback(purego.NewCallback(func(_, id uintptr) uintptr {
		known, _ := destructors.LoadAndDelete(id)
		if f, ok := known.(func()); ok {
			go f()
		}
		return 0
	}))
})

// onDestroy runs f on a goroutine once the driver has let go of a memory object.
func onDestroy(handle raw.Mem, f func()) error {
	id := uintptr(newID())
	destructors.Store(id, f)
	err := raw.SetMemObjectDestructorCallback(handle, destructorCallback(), id)
	if err != nil {
		destructors.Delete(id)
	}
	return err
}
