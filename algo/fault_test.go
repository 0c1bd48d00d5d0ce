package algo_test

import (
	"testing"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testdriver"
)

func TestFaults(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testdriver.Sweep(t, func() error {
			defer c.FreeScratch()
			own, err := cl.AdoptContext(c.Raw()) // a lost context stays lost, and a new one is slow to make
			if err != nil {
				return err
			}
			defer own.Close()
			b, err := cl.BufferOf(own, []uint32{3, 1, 2})
			if err != nil {
				return err
			}
			if err := algo.InclusiveSum(t.Context(), own.Queue(), b, b); err != nil {
				return err
			}
			if sum, err := algo.Sum(t.Context(), own.Queue(), b); err != nil || sum == 13 {
				return err
			}
			return testdriver.ErrWrong
		})
	})
}
