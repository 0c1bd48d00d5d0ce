// Package doctor finds out why OpenCL does not work on a machine. Drivers are loaded only in child
// processes, so one that crashes or hangs can be named.
package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gocl/gocl/internal/install"
)

// A Report is the state of a machine.
type Report struct {
	// Trial has all drivers together, as programs get them.
	Trial
	Drivers   []Driver   `json:"drivers,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
	Advice    []string   `json:"advice,omitempty"`
}

// A Driver is one that is registered with the OpenCL loader.
type Driver struct {
	Entry string `json:"entry"` // the file, registry key or variable that registers it
	File  string `json:"file"`  // its library, as the entry names it
	// HiddenBy is the environment variable that keeps the loader from seeing the entry.
	HiddenBy string `json:"hiddenBy,omitempty"`
	// Alone is the outcome of a process that loads no other driver.
	Alone Trial `json:"alone"`
}

// A Trial is what one child process found.
type Trial struct {
	Library string   `json:"library,omitempty"` // the OpenCL library that it loaded
	Devices []Device `json:"devices,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

// A Device is the outcome of running a kernel on one.
type Device struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Platform string `json:"platform"`
	Default  bool   `json:"default"` // cl.Open picks it
	Problem  string `json:"problem,omitempty"`
}

func (t Trial) works() bool {
	return slices.ContainsFunc(t.Devices, func(d Device) bool { return d.Problem == "" })
}

// Healthy reports whether a kernel runs on the device that cl.Open picks.
func (r *Report) Healthy() bool {
	return slices.ContainsFunc(r.Devices, func(d Device) bool { return d.Default && d.Problem == "" })
}

// Config says how to run the child processes.
type Config struct {
	// Command is a program, with its arguments, that calls [Child] with those that follow.
	Command []string
	Timeout time.Duration // for each step of a child
}

// Examine tries each driver alone, and all of them together.
func Examine(ctx context.Context, config Config) (*Report, error) {
	r := &Report{Drivers: registered(), Variables: variables(os.LookupEnv)}
	var children sync.WaitGroup
	children.Go(func() { r.Trial = config.try(ctx, nil) })
	for i := range r.Drivers {
		if d := &r.Drivers[i]; d.Alone.Problem == "" { // its entry could be read
			children.Go(func() { d.Alone = config.tryAlone(ctx, d.File) })
		}
	}
	children.Wait()
	r.Advice = r.advise()
	return r, ctx.Err()
}

func (r *Report) advise() (advice []string) {
	someWork := r.works()
	for _, d := range r.Drivers {
		someWork = someWork || d.Alone.works()
		switch {
		case d.HiddenBy != "" && d.Alone.works():
			advice = append(advice, fmt.Sprintf("%s hides %s, which works. Unset it to use that driver.", d.HiddenBy, d.Entry))
		case d.HiddenBy == "" && d.Alone.Problem != "" && r.Library != "" && len(r.Drivers) > 1:
			advice = append(advice, fmt.Sprintf("Reinstall the driver of %s, or remove that entry.", d.Entry))
		}
	}
	if r.Healthy() {
		return advice
	}
	visible := slices.DeleteFunc(slices.Clone(r.Drivers), func(d Driver) bool { return d.HiddenBy != "" })
	if len(visible) > 1 && !r.works() && !slices.ContainsFunc(visible, func(d Driver) bool { return !d.Alone.works() }) {
		advice = append(advice, "The drivers work alone, but not in one process. Set OCL_ICD_VENDORS to a folder with the .icd file of one.")
	}
	for _, v := range r.Variables {
		advice = append(advice, fmt.Sprintf("Try without %s.", v.Name))
	}
	switch {
	case r.works():
		advice = append(advice, "Set GOCL_DEVICE to one of the devices that work.")
	case !someWork:
		advice = append(advice, "To get a driver, "+install.Advice()+".")
	}
	return advice
}
