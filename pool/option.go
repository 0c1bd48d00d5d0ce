package pool

import (
	"fmt"

	"github.com/gocl/gocl/cl"
)

const (
	maxQueues      = 256
	defaultBacklog = 1024
)

// An Option configures [New].
type Option func(*config)

type config struct {
	queues, backlog int
	queueOptions    []cl.QueueOption
}

// Queues gives each device n queues, from 1 to 256, and so n workers. The default is 1. With more, a
// discrete GPU moves one task's data while it runs another's kernel.
func Queues(n int, opts ...cl.QueueOption) Option {
	return func(c *config) { c.queues, c.queueOptions = n, opts }
}

// Backlog lets n submissions wait for a worker. The default is 1024. A call of [Map] or [First] is one
// submission, whatever its length.
func Backlog(n int) Option { return func(c *config) { c.backlog = n } }

func configure(opts []Option) (config, error) {
	c := config{queues: 1, backlog: defaultBacklog}
	for _, opt := range opts {
		if opt != nil {
			opt(&c)
		}
	}
	switch {
	case c.queues < 1 || c.queues > maxQueues:
		return c, fmt.Errorf("a device can have 1 to %d queues, not %d", maxQueues, c.queues)
	case c.backlog < 0:
		return c, fmt.Errorf("the backlog is negative: %d", c.backlog)
	}
	return c, nil
}

// A TaskOption says how tasks are to be treated.
type TaskOption uint

const (
	// Repeatable marks tasks as safe to run again from their start. One whose device is lost then runs on
	// another. One that itself makes devices fail will retire them all.
	Repeatable TaskOption = 1 << iota
	// NoWait refuses with [ErrBusy] when the backlog is full, instead of waiting for room.
	NoWait
	// FailFast makes [Map], [First] and [Stream] cancel their other tasks when one fails.
	FailFast
)

func union(opts []TaskOption) (all TaskOption) {
	for _, o := range opts {
		all |= o
	}
	return all
}
