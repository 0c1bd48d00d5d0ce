// Package registry holds facts from the OpenCL API registry that are not part of the C API.
package registry

import (
	"fmt"
	"math/bits"
)

// A Query is one thing that a platform or a device can be asked. It is listed once for each version
// or extension that provides it.
type Query struct {
	Name         string
	Param        uint32
	Major, Minor int
	Extension    string
}

// A Group is the values of one enumeration or bit field.
type Group struct {
	Bits      bool
	Constants []Constant
}

// A Constant is a value and its name in C.
type Constant struct {
	Name  string
	Value uint64
}

// Names returns the name of a value, or those of its bits. What has no name is given as a number.
func (g Group) Names(value uint64) []string {
	names := []string{}
	for _, c := range g.Constants {
		if !g.Bits && c.Value == value {
			return append(names, c.Name)
		}
		if g.Bits && bits.OnesCount64(c.Value) == 1 && value&c.Value != 0 {
			names, value = append(names, c.Name), value&^c.Value
		}
	}
	if value != 0 || !g.Bits {
		names = append(names, fmt.Sprintf("%#x", value))
	}
	return names
}
