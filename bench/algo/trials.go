package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"gonum.org/v1/plot"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

// data is random input, a copy of it to work on, and room for results or values.
type data[T algo.Number] struct {
	*bench
	input, keys, out *cl.Buffer[T]
	values           *cl.Buffer[uint32]
}

func newData[T algo.Number](b *bench, n int) data[T] {
	room := func() *cl.Buffer[T] { return report.Must(cl.NewBuffer[T](b.c, n)) }
	d := data[T]{b, room(), room(), room(), report.Must(cl.NewBuffer[uint32](b.c, n))}
	report.Check(algo.Uniform(b.ctx, b.q, d.input, 1))
	return d
}

func (d data[T]) close() {
	report.Check(errors.Join(d.input.Close(), d.keys.Close(), d.out.Close(), d.values.Close()))
}

var operations = []string{"sort", "pairs", "scan", "sum"}

func (d data[T]) trialOf(operation string) report.Trial {
	return d.trial(func() error { return report.Err(d.keys.CopyFrom(d.q, d.input)) }, map[string]func() error{
		"sort":  func() error { return algo.Sort(d.ctx, d.q, d.keys) },
		"pairs": func() error { return algo.SortPairs(d.ctx, d.q, d.keys, d.values) },
		"scan":  func() error { return algo.ExclusiveSum(d.ctx, d.q, d.out, d.keys) },
		"sum":   func() error { return report.Err(algo.Sum(d.ctx, d.q, d.keys)) },
	}[operation])
}

// row prints the time of each operation.
func (d data[T]) row(name any) {
	cells := []any{name}
	for _, operation := range operations {
		cells = append(cells, report.Compare(d.trialOf(operation))[0])
	}
	report.Row(cells...)
}

// targets returns how many times the speed of Boost.Compute, CUB and slices.Sort an operation should have.
func (b *bench) targets(operation string, n int) [3]float64 {
	i := slices.Index(operations, operation)
	switch {
	case n < 1<<20:
		return [3]float64{1}
	case !b.gpu:
		return [3]float64{[]float64{10, 10, 1, 1}[i], 0, 15}
	case n == 1<<28:
		return [3]float64{[]float64{6, 6, 3, 0}[i], []float64{0.8, 0.8, 0.8, 0.9}[i]}
	}
	return [3]float64{[]float64{6, 6, 3, 2}[i]}
}

var contenders = []string{"gocl", "Boost", "PyOpenCL", "CUB", "slices.Sort"}

func (b *bench) peers(python, chart string) {
	peers := b.startPeers(python)
	report.Table("Random uint32; in brackets, how many times faster gocl is", "Keys", "Operation", "gocl", "Boost.Compute", "PyOpenCL", "CUB", "slices.Sort", "Targets")
	var panels [][]*plot.Plot
	for _, log2 := range []int{20, 24, 28} {
		if n := 1 << log2; n <= b.large && (b.gpu || n == b.large) {
			panels = append(panels, b.beside(peers, n, fmt.Sprint("2^", log2)))
		}
	}
	for _, n := range []int{30, 1001, 100_003} {
		b.beside(peers, n, fmt.Sprint(n))
	}
	for _, p := range peers {
		p.Close()
	}
	if chart != "" {
		saveChart(chart, panels)
	}
	if b.gpu {
		b.roundTrip()
	}
}

func (b *bench) beside(peers [3]*report.Peer, n int, name string) (panels []*plot.Plot) {
	d := newData[uint32](b, n)
	defer d.close()
	for _, operation := range operations {
		var onHost report.Trial
		if host := []uint32(nil); operation == "sort" && !b.gpu {
			host = make([]uint32, n)
			onHost = b.trial(func() error { return d.input.Read(b.ctx, b.q, host) }, func() error { slices.Sort(host); return nil })
		}
		trials := []report.Trial{d.trialOf(operation), peers[0].Trial(operation, n), peers[1].Trial(operation, n), peers[2].Trial(operation, n), onHost}
		for i, trial := range trials {
			if trial != nil && b.gpu { // the first run after another process has had the GPU is slower
				trials[i] = func(n int) time.Duration { trial(1); return trial(n) }
			}
		}
		t := report.Compare(trials...)
		want, met, cells := b.targets(operation, n), true, []any{name, operation, t[0]}
		for i, least := range []float64{want[0], 0, want[1], want[2]} {
			if cells = append(cells, ""); t[i+1] > 0 {
				ratio := report.Ratio(t[i+1], t[0])
				cells[len(cells)-1], met = fmt.Sprintf("%s (%.3g)", report.Time(t[i+1]), ratio), met && ratio >= least
			}
		}
		report.Row(append(cells, report.Verdict(met))...)
		panels = append(panels, panel(fmt.Sprintf("%s, %s: billion keys a second", operation, name), n, t))
	}
	return panels
}

func (b *bench) roundTrip() {
	d, host := newData[uint32](b, b.large), make([]uint32, b.large)
	defer d.close()
	t := report.Compare(b.trial(func() error { return d.input.Read(b.ctx, b.q, host) }, func() error {
		keys := report.Must(cl.BufferOf(b.c, host))
		return errors.Join(algo.Sort(b.ctx, b.q, keys), keys.Read(b.ctx, b.q, host), keys.Close())
	}))[0]
	if !slices.IsSorted(host) {
		log.Fatal("the keys are not sorted")
	}
	report.Table("A Go slice: BufferOf, Sort and Read", "Keys", "gocl", "Under 70 ms")
	report.Row(b.large, t, report.Verdict(t < 70*time.Millisecond))
}

func (b *bench) streams() {
	d := newData[uint32](b, b.large)
	defer d.close()
	floats := report.Must(cl.Cast[float32](d.out))
	bins := func(n int) *cl.Buffer[uint32] { return report.Must(d.values.Slice(0, n)) }
	odd := func(v *cl.Buffer[uint32]) *cl.Buffer[uint32] { return report.Must(v.Slice(1, v.Len())) }
	filter := func(keep string) func() error {
		return func() error { return report.Err(algo.Filter(b.ctx, b.q, d.out, d.input, keep)) }
	}
	report.Table(fmt.Sprint("Bytes read and written, for ", b.large, " uint32"), "Operation", "Time", "GB/s", "Of a copy's, %")
	var copyRate float64
	for _, op := range []struct {
		name   string
		passes float64
		work   func() error
	}{
		{"CopyFrom", 2, func() error { return report.Err(d.out.CopyFrom(b.q, d.input)) }},
		{"Map, one input", 2, func() error { return algo.Map(b.ctx, b.q, d.out, "3*x + 1", algo.In("x", d.input)) }},
		{"Map, two inputs", 3, func() error { return algo.Map(b.ctx, b.q, d.out, "x ^ y", algo.In("x", d.input), algo.In("y", d.keys)) }},
		{"Map, views at an odd offset", 2, func() error { return algo.Map(b.ctx, b.q, odd(d.out), "3*x + 1", algo.In("x", odd(d.input))) }},
		{"ExclusiveSum, views at an odd offset", 2, func() error { return algo.ExclusiveSum(b.ctx, b.q, odd(d.out), odd(d.input)) }},
		{"Filter, none kept", 1, filter("x == 1")},
		{"Filter, half kept", 1.5, filter("x & 1")},
		{"Filter, all kept", 2, filter("x != 1")},
		{"Histogram, 256 bins", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(256), d.input, 0, 1<<32-1) }},
		{"Histogram, 256 bins, equal values", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(256), d.keys, 0, 255) }},
		{"Histogram, 4000 bins", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(4000), d.input, 0, 1<<32-1) }},
		{"Histogram, 65536 bins", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(65536), d.input, 0, 1<<32-1) }},
		{"Histogram, 65536 bins, equal values", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(65536), d.keys, 0, 65535) }},
		{"Histogram, a million bins", 1, func() error { return algo.Histogram(b.ctx, b.q, bins(1e6), d.input, 0, 1<<32-1) }},
		{"Dot", 2, func() error { return report.Err(algo.Dot(b.ctx, b.q, d.input, d.keys)) }},
		{"MaxIndex", 1, func() error { return report.Err(algo.MaxIndex(b.ctx, b.q, d.input)) }},
		{"Reduce", 1, func() error { return report.Err(algo.Reduce(b.ctx, b.q, d.input, algo.Op[uint32]{Expr: "a ^ b"})) }},
		{"Uniform", 1, func() error { return algo.Uniform(b.ctx, b.q, floats, 1) }},
		{"Normal", 1, func() error { return algo.Normal(b.ctx, b.q, floats, 1) }},
	} {
		t := report.Compare(b.trial(nil, op.work))[0]
		rate := op.passes * 4 * float64(b.large) / float64(t)
		if copyRate == 0 {
			copyRate = rate
		}
		report.Row(op.name, t, rate, 100*rate/copyRate)
	}
}

func table(title, first string) {
	report.Table(title, first, "Sort", "SortPairs", "ExclusiveSum", "Sum")
}

func typeRow[T algo.Number](b *bench) {
	d := newData[T](b, b.large)
	defer d.close()
	d.row(fmt.Sprintf("%T", T(0)))
}

func (b *bench) types() {
	table(fmt.Sprint(b.large, " random keys of each type"), "Type")
	for _, row := range []func(*bench){typeRow[uint32], typeRow[int32], typeRow[float32], typeRow[uint64], typeRow[float64]} {
		row(b)
	}
}

func (b *bench) lengths() {
	table("Random uint32 of odd lengths", "Length")
	for n := 1000; n < b.large; n *= 10 {
		d := newData[uint32](b, n+1)
		d.row(n + 1)
		d.close()
	}
}

func (b *bench) keys() {
	table(fmt.Sprint(b.large, " uint32 that are not random"), "Keys")
	d := newData[uint32](b, b.large)
	defer d.close()
	for _, keys := range [][2]string{{"five values", "x % 5 * 0x33333333"}, {"sorted", "i"}, {"reversed", "~i"}, {"all equal", "7"}} {
		report.Check(algo.Map(b.ctx, b.q, d.input, keys[1], algo.In("x", d.input)))
		d.row(keys[0])
	}
}
