package cl

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// Work is the range of a launch. It is a value: its methods return changed copies.
type Work struct {
	shape workShape
	after *eventList
}

// An eventList shares its start with those that it was made from, so that adding to it copies nothing.
type eventList struct {
	before *eventList
	events []*Event
}

func (l *eventList) all() (events []*Event) {
	if l != nil && l.before == nil {
		return l.events
	}
	for ; l != nil; l = l.before {
		events = append(events, l.events...)
	}
	return events
}

// workShape is the comparable part of Work.
type workShape struct {
	size, group, offset             [3]int
	sizeDims, groupDims, offsetDims int8 // as many as were given, up to one too many
	padded                          bool
}

func setDims(dst *[3]int, values []int) int8 {
	*dst = [3]int{}
	for i := range min(len(values), len(dst)) {
		dst[i] = values[i]
	}
	return int8(min(len(values), len(dst)+1))
}

// Range returns work of one to three dimensions, with one work-item for each point.
func Range(sizes ...int) (w Work) {
	w.shape.sizeDims = setDims(&w.shape.size, sizes)
	return w
}

// Group sets the size of a work-group, which must divide the range unless that is Padded. Without it
// the size is the kernel's reqd_work_group_size, or else the driver's choice.
func (w Work) Group(sizes ...int) Work {
	w.shape.groupDims = setDims(&w.shape.group, sizes)
	return w
}

// Offset sets the global ID of the first work-item.
func (w Work) Offset(offsets ...int) Work {
	w.shape.offsetDims = setDims(&w.shape.offset, offsets)
	return w
}

// Padded rounds the range up to whole work-groups, and picks a good size for those if none is set.
// It is for kernels that check their own bounds.
func (w Work) Padded() Work {
	w.shape.padded = true
	return w
}

// After adds events that the launch waits for.
func (w Work) After(events ...*Event) Work {
	if len(events) > 0 {
		w.after = &eventList{w.after, slices.Clone(events)}
	}
	return w
}

func (w Work) String() string {
	s := &w.shape
	text := fmt.Sprint("range ", s.size[:min(s.sizeDims, 3)])
	if s.groupDims > 0 {
		text += fmt.Sprint(" in groups of ", s.group[:min(s.groupDims, 3)])
	}
	if s.offsetDims > 0 {
		text += fmt.Sprint(" from ", s.offset[:min(s.offsetDims, 3)])
	}
	if s.padded {
		text += ", padded"
	}
	return text
}

// A geometry is a range as the driver takes it.
type geometry struct {
	dims                  uint32
	global, local, offset [3]uintptr // local is zero if the driver chooses
	empty, uneven         bool
}

// resolve checks work against a device's and a kernel's limits, some of which drivers crash on.
func (s workShape) resolve(info *DeviceInfo, limits *KernelLimits) (g geometry, err error) {
	dims := int(s.sizeDims)
	switch {
	case dims < 1 || dims > min(3, len(info.MaxWorkItemSizes)):
		return g, errors.New("a range needs 1 to 3 sizes")
	case s.groupDims != 0 && s.groupDims != s.sizeDims, s.offsetDims != 0 && s.offsetDims != s.sizeDims:
		return g, fmt.Errorf("a range of %d dimensions needs as many group sizes and offsets", dims)
	case min(slices.Min(s.size[:]), slices.Min(s.offset[:])) < 0:
		return g, fmt.Errorf("the range %v from %v has a negative value", s.size, s.offset)
	}
	group, err := s.chooseGroup(info, limits)
	if err != nil {
		return g, err
	}
	g.dims = uint32(dims)
	largest, items := math.MaxInt>>1, 1
	if info.AddressBits == 32 {
		largest = math.MaxUint32
	}
	for d := range dims {
		size := min(s.size[d], largest+1)
		if group[d] > 0 && size%group[d] != 0 {
			if g.uneven = !s.padded; s.padded {
				size += group[d] - size%group[d]
			}
		}
		var ok bool
		if items, ok = box.Product(items, size); !ok || size > largest || s.offset[d] > largest-size {
			return g, fmt.Errorf("the range %v from %v is too large for the device: %w", s.size, s.offset, raw.INVALID_GLOBAL_WORK_SIZE)
		}
		g.global[d], g.local[d], g.offset[d] = uintptr(size), uintptr(group[d]), uintptr(s.offset[d])
	}
	if g.empty = items == 0; g.uneven && !g.empty && !info.NonUniformWorkGroupSupport {
		return g, g.unevenError()
	}
	return g, nil
}

func (g geometry) unevenError() error {
	return fmt.Errorf("the group %v does not divide the range %v; use Padded if the kernel checks its bounds: %w",
		g.local[:g.dims], g.global[:g.dims], raw.INVALID_WORK_GROUP_SIZE)
}

func (s workShape) chooseGroup(info *DeviceInfo, limits *KernelLimits) ([3]int, error) {
	dims, group, required := int(s.sizeDims), s.group, limits.RequiredGroup
	switch {
	case s.groupDims == 0 && required[0] == 0 && s.padded:
		return s.goodGroup(info, limits), nil
	case s.groupDims == 0 && required[0] == 0:
		return group, nil
	case s.groupDims == 0:
		group = required
	}
	items := 1
	for d := range group {
		if d >= dims {
			group[d] = 1
		} else if group[d] < 1 || group[d] > info.MaxWorkItemSizes[d] {
			return group, fmt.Errorf("a group's size %d in dimension %d is not between 1 and %d: %w",
				group[d], d, info.MaxWorkItemSizes[d], raw.INVALID_WORK_ITEM_SIZE)
		}
		items *= group[d]
	}
	switch {
	case required[0] != 0 && group != required:
		return group, fmt.Errorf("the kernel requires groups of %v, not %v: %w", required, group, raw.INVALID_WORK_GROUP_SIZE)
	case items > limits.MaxGroupSize:
		return group, fmt.Errorf("a group of %d work-items is past the kernel's limit of %d: %w", items, limits.MaxGroupSize, raw.INVALID_WORK_GROUP_SIZE)
	}
	return group, nil
}

// goodGroup returns a group of up to 256 work-items, wide in the first dimension for the sake of memory
// access. It takes few different values, since some drivers compile the kernel anew for each.
func (s workShape) goodGroup(info *DeviceInfo, limits *KernelLimits) [3]int {
	const goodSize, goodWidth = 256, 32
	dims, group := int(s.sizeDims), [3]int{1, 1, 1}
	left := 1 << (bits.Len(uint(max(1, min(goodSize, limits.MaxGroupSize)))) - 1)
	grow := func(d, limit int) {
		for left > 1 && group[d] < limit && 2*group[d] <= info.MaxWorkItemSizes[d] {
			group[d], left = 2*group[d], left/2
		}
	}
	if dims > 1 {
		grow(0, min(goodWidth, s.size[0]))
		for d := 1; d < dims; d++ {
			grow(d, s.size[d])
		}
		grow(0, s.size[0])
	} else {
		grow(0, goodSize)
	}
	return group
}
