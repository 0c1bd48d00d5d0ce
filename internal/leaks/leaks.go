// Package leaks lets cltest ask cl what a context's user did not close, without a public API for it.
package leaks

// Of returns, for a *cl.Context that has been closed, how many objects of each kind were closed by the
// context or the collector instead of their user. Package cl sets it.
var Of func(context any) map[string]int
