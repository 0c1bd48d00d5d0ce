package pace

import (
	"syscall"
	"time"
)

func nap(d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&t, nil) // waking early does no harm
}
