package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cmd/gocl/internal/doctor"
)

// A selection holds the flags that pick devices.
type selection struct{ platform, device string }

func addSelection(cmd *cobra.Command) *selection {
	s := new(selection)
	cmd.Flags().StringVar(&s.platform, "platform", "", "the platform's index")
	cmd.Flags().StringVar(&s.device, "device", "", "the device: its index, PLATFORM:DEVICE, gpu, cpu or part of a name")
	completeDevices(cmd, "platform", func(d *cl.Device) string { return strconv.Itoa(d.Platform().Index()) + "\t" + d.Platform().Name() })
	completeDevices(cmd, "device", func(d *cl.Device) string { return doctor.ID(d) + "\t" + d.Name() })
	return s
}

func completeDevices(cmd *cobra.Command, flag string, describe func(*cl.Device) string) {
	must(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) (words []string, _ cobra.ShellCompDirective) {
		devices, _ := cl.Devices() // with none, there is nothing to offer
		for _, d := range inOrder(devices) {
			words = append(words, describe(d))
		}
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}))
}

func (s *selection) passes(d *cl.Device) bool {
	return (s.platform == "" || s.platform == strconv.Itoa(d.Platform().Index())) && cl.Matching(s.device)(d)
}

// devices returns those that the flags select, best first.
func (s *selection) devices() ([]*cl.Device, error) {
	all, err := cl.Devices()
	if err != nil {
		return nil, fmt.Errorf(`%w; "gocl doctor" tells more`, err)
	}
	if chosen, err := cl.Devices(s.passes); err == nil {
		return chosen, nil
	}
	var given, choices []string
	if s.platform != "" {
		given = append(given, "--platform="+s.platform)
	}
	if s.device != "" {
		given = append(given, "--device="+s.device)
	}
	for _, d := range inOrder(all) {
		choices = append(choices, d.String())
	}
	return nil, usagef("no device matches %s: choose from %s", strings.Join(given, " "), strings.Join(choices, ", "))
}

// open returns a context on the best selected device. Without flags that is the one of cl.Open.
func (s *selection) open() (*cl.Context, error) {
	devices, err := s.devices()
	switch {
	case err != nil:
		return nil, err
	case *s == selection{}:
		return cl.Open()
	}
	return cl.NewContext(devices[:1])
}

// defaultDevice returns the one that cl.Open picks, or nil.
func defaultDevice() *cl.Device {
	if devices, err := cl.DefaultDevices(); err == nil {
		return devices[0]
	}
	return nil
}

// inOrder returns devices by their indexes.
func inOrder(devices []*cl.Device) []*cl.Device {
	return slices.SortedFunc(slices.Values(devices), func(a, b *cl.Device) int {
		return cmp.Or(cmp.Compare(a.Platform().Index(), b.Platform().Index()), cmp.Compare(a.Index(), b.Index()))
	})
}
