//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
)

func (b *bench) builds() {
	build := func(param string, cold bool) report.Trial {
		return report.Timed(func() {
			var unique int64
			if cold {
				unique = time.Now().UnixMicro()
			}
			p := report.Must(b.c.Build(b.ctx, fmt.Sprintf("%s\ntypedef long own; kernel void unique(global %s *a) { a[0] = %d; }", source, param, unique)))
			report.Must(p.Kernel("tiny"))
			report.Check(p.Close())
		})
	}
	report.Table("Build and Kernel; C's cold build also fetches the binary", "Caches", "C", "gocl", "Ratio", "Target")
	row := func(name string, c, gocl time.Duration, limit float64) {
		report.Row(name, c, gocl, report.Ratio(gocl, c), fmt.Sprint(limit, ": ", report.Verdict(report.Ratio(gocl, c) <= limit)))
	}
	t := report.Compare(b.peer.Trial("build", 0), build("long", false))
	row("warm", t[0], t[1], 0.2)
	t = report.Compare(b.peer.Trial("build", 1), build("long", true), build("own", true))
	row("cold", t[0], t[1], 1.2)
	row("cold, with a type probe", t[0], t[2], 2.2)
}
