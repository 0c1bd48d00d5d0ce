//go:build !linux && !darwin

// Package signals keeps Go's signal handlers in place across driver calls.
package signals

// Guard has nothing to protect on this system.
func Guard() (restore func()) { return func() {} }
