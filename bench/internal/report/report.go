// Package report times gocl beside its peers, and prints the results as Markdown tables.
package report

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

// Must ends the benchmark on an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Check ends the benchmark on an error.
func Check(err error) {
	if err != nil {
		log.Fatalf("%+v", err)
	}
}

// Err returns the error of a call that has a result too.
func Err[T any](_ T, err error) error { return err }

// A Trial does its work n times, and returns how long that took.
type Trial func(n int) time.Duration

// Timed makes a trial of one run of work.
func Timed(work func()) Trial {
	return func(n int) time.Duration {
		start := time.Now()
		for range n {
			work()
		}
		return time.Since(start)
	}
}

// Rounds is the number of turns that each trial has, and Turn the least time that one should take.
var (
	Rounds = 7
	Turn   = 10 * time.Millisecond
)

// Compare returns the median time of one run of each trial. After a warm-up the trials take turns, so
// that a change in the machine's load touches them all alike. A nil trial has the time 0.
func Compare(trials ...Trial) []time.Duration {
	counts, samples := make([]int, len(trials)), make([][]time.Duration, len(trials))
	for i, trial := range trials {
		if trial != nil {
			trial(1)
			for counts[i] = 1; trial(counts[i]) < Turn && counts[i] < 1<<20; {
				counts[i] *= 4
			}
		}
	}
	medians := make([]time.Duration, len(trials))
	for range Rounds {
		for i, trial := range trials {
			if trial != nil {
				samples[i] = append(samples[i], trial(counts[i])/time.Duration(counts[i]))
				slices.Sort(samples[i])
				medians[i] = samples[i][len(samples[i])/2]
			}
		}
	}
	return medians
}

// Table starts a table.
func Table(title string, columns ...any) {
	fmt.Printf("\n### %s\n\n", title)
	Row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// Row prints a row, with durations and floats to three figures.
func Row(cells ...any) {
	for _, cell := range cells {
		switch v := cell.(type) {
		case time.Duration:
			cell = Time(v)
		case float64:
			cell = figures(v)
		}
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func figures(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

// Time formats a duration, and 0 as nothing.
func Time(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < time.Millisecond:
		return figures(d.Seconds()*1e6) + " µs"
	}
	return figures(d.Seconds()*1e3) + " ms"
}

// Bytes formats a size.
func Bytes(n int) string {
	unit := 0
	for ; n >= 1024 && n%1024 == 0 && unit < 3; unit++ {
		n /= 1024
	}
	return fmt.Sprint(n, " ", [...]string{"B", "KiB", "MiB", "GiB"}[unit])
}

// Ratio returns a/b.
func Ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// Verdict says whether a target was met.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
