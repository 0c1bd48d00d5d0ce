//go:build !linux

package pace

import "time"

// nap can use Go's timers, which are fine-grained on these systems.
func nap(d time.Duration) { time.Sleep(d) }
