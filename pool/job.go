package pool

import (
	"container/list"
	"context"
	"strconv"

	"github.com/gocl/gocl/cl"
)

// A job is one submission: the tasks numbered from 0 up to size. The scheduler's lock guards all of it
// that changes.
type job[S any] struct {
	ctx     context.Context
	options TaskOption
	size    int
	first   int // the number that errors give task 0
	run     func(ctx context.Context, q *cl.Queue, state S, i int) error
	// end gets each task's result, once. It runs under the scheduler's lock, so it must not block.
	end  func(i int, err error)
	done chan struct{} // closed after the last call of end

	states  *generation[S]
	place   *list.Element // in the backlog, while it has tasks to start
	unwatch func() bool   // stops watching ctx
	next    int           // the first task that has never been started
	again   []int         // tasks whose device was lost
	ended   int
	pace    *pace // shared by the jobs of a stream
}

func (j *job[S]) unstarted() int { return j.size - j.next + len(j.again) }

// pop takes a task that is to be started.
func (j *job[S]) pop() (i int) {
	if len(j.again) > 0 {
		i, j.again = j.again[0], j.again[1:]
		return i
	}
	j.next++
	return j.next - 1
}

// name is what an error calls a task.
func (j *job[S]) name(i int) string {
	if j.first == unnumbered {
		return "run task"
	}
	return "run task " + strconv.Itoa(j.first+i)
}

// unnumbered is the first of a job that is a lone task.
const unnumbered = -1
