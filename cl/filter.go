package cl

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Filter reports whether a device is wanted. A nil Filter passes every device.
type Filter func(*Device) bool

func allOf(filters []Filter) Filter {
	return func(d *Device) bool {
		return !slices.ContainsFunc(filters, func(f Filter) bool { return f != nil && !f(d) })
	}
}

// OfType passes devices of any of the kinds in t, as in OfType(GPU | Accelerator).
func OfType(t DeviceType) Filter {
	return func(d *Device) bool { return d.Type()&t != 0 }
}

// MinVersion passes devices that support a version of OpenCL, or a later one.
func MinVersion(major, minor int) Filter {
	return func(d *Device) bool { return d.Version().AtLeast(major, minor) }
}

// WithExtensions passes devices that have all the extensions.
func WithExtensions(names ...string) Filter {
	return func(d *Device) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !d.HasExtension(name) })
	}
}

// WithQueues passes devices whose queues can have all the options.
func WithQueues(opts ...QueueOption) Filter {
	return func(d *Device) bool { return union(opts)&^QueueOption(orZero(d).info.QueueProperties) == 0 }
}

// WithByteOrder passes devices of the byte order.
func WithByteOrder(order binary.ByteOrder) Filter {
	return func(d *Device) bool {
		return order != nil && orZero(d).info.EndianLittle == (order.Uint16([]byte{1, 0}) == 1)
	}
}

// WithGLSharing passes devices whose driver can share memory with OpenGL.
func WithGLSharing() Filter { return WithExtensions("cl_khr_gl_sharing") }

// Matching passes the devices that a value of GOCL_DEVICE names. That is a list with commas, whose
// items are "gpu", "cpu", "accelerator", indexes as "PLATFORM:DEVICE", or part of the name of a device
// or its platform, in any letter case. One or two digits alone are a device's index on any platform.
// An empty list passes every device.
func Matching(list string) Filter {
	var items []string
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return func(d *Device) bool { return len(items) == 0 || slices.ContainsFunc(items, d.matches) }
}

func (d *Device) matches(item string) bool {
	for _, known := range deviceTypes {
		if strings.EqualFold(item, known.name) {
			return d.Type()&known.t != 0
		}
	}
	p := d.Platform()
	switch rest := strings.Trim(item, "0123456789"); {
	case rest == ":":
		return item == fmt.Sprintf("%d:%d", p.Index(), d.Index())
	case rest == "" && len(item) <= 2: // a longer number is a model, such as 4090
		return item == strconv.Itoa(d.Index())
	}
	return strings.Contains(strings.ToLower(d.Name()+"\n"+p.Name()+"\n"+orZero(p).suffix), item)
}
