// Package pool runs tasks over many OpenCL devices, of any platforms.
//
// [Open] a [Set] of devices, and make a [New] pool on it. The pool has a worker for each queue, with state
// of your type that a [Setup] function makes; [Build] is a ready-made one. Then [Submit] a task for a
// [Future], [Map] a function over a slice, [Stream] it over a sequence, or take its [First] success.
// Idle workers take the next task, so a faster device does more.
//
// These rules hold throughout:
//
//   - Each task gets exactly one result, and only when the commands on its queue have ended.
//   - A task whose context has ended is not started.
//   - A call that waits returns when its context ends, even if a device hangs. Tasks that are running then
//     go on in the background.
//   - A lost device is retired. Its running tasks fail, unless they are [Repeatable].
//   - Everything is safe for concurrent use.
package pool
