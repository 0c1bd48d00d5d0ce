package cl

import (
	"fmt"

	"github.com/gocl/gocl/cl/raw"
)

// A Destination is where [Buffer.Migrate] moves memory to.
type Destination uint64

const (
	// ToDevice is the queue's device.
	ToDevice Destination = 0
	// ToHost is the host's memory.
	ToHost Destination = raw.MIGRATE_MEM_OBJECT_HOST
)

// Migrate enqueues moving the buffer's memory, all of it for a view, ahead of its use. Without it the
// driver does so when a command needs it.
func (b *Buffer[T]) Migrate(q *Queue, to Destination, after ...*Event) (*Event, error) {
	return q.migrate(b.object(), bufferObject, to, after)
}

func (q *Queue) migrate(o *object, kind objectKind, to Destination, after []*Event) (*Event, error) {
	return q.command("migrate "+kind.String(), after, func(c *command, use func(*object, objectKind) error) error {
		if to != ToDevice && to != ToHost {
			return fmt.Errorf("unknown destination %#x", uint64(to))
		}
		if err := use(o, kind); err != nil || o.len() == 0 {
			return err
		}
		m := o.mem
		c.bytes, c.run = m.size, func(q raw.CommandQueue, after waitList, out *raw.Event) error {
			return raw.EnqueueMigrateMemObjects(q, 1, &m.handle, raw.MemMigrationFlags(to), after.len(), first(after), out)
		}
		return nil
	})
}
