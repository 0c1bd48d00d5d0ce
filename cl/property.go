package cl

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/registry"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
)

// A Property is the answer to one query of a platform or a device.
type Property struct {
	Name string // as in C: "CL_DEVICE_MAX_COMPUTE_UNITS"
	// Value has the type of the field in [DeviceInfo] or [PlatformInfo], except that an enumeration
	// is a string, a bit field or a list of partition properties is a []string of names,
	// and a UUID or other bytes are hexadecimal text.
	Value any
}

// An inquiry asks a platform or a device only what its version and extensions allow, since drivers
// may abort on the rest.
type inquiry struct {
	queries    []registry.Query
	ask        func(param uint32) query.Func
	version    Version
	extensions []string
}

// answers yields each query that has an answer, once.
func (in inquiry) answers(yield func(registry.Query, []byte) bool) {
	seen := map[uint32]bool{}
	for _, q := range in.queries {
		if seen[q.Param] || !in.version.AtLeast(q.Major, q.Minor) || q.Extension != "" && !slices.Contains(in.extensions, q.Extension) {
			continue
		}
		seen[q.Param] = true
		if data, err := query.Slice[byte](in.ask(q.Param)); err == nil && !yield(q, data) {
			return
		}
	}
}

// infoFields maps each query's number to the fields of an info struct that hold its answer. They
// are matched by name.
func infoFields[Info any](queries []registry.Query) func() map[uint32][]reflect.StructField {
	return sync.OnceValue(func() map[uint32][]reflect.StructField {
		byName := map[string]reflect.StructField{}
		for f := range reflect.TypeFor[Info]().Fields() {
			byName[strings.ToUpper(f.Name)] = f
		}
		short := strings.NewReplacer("CL_DEVICE_", "", "CL_PLATFORM_", "", "CL_", "", "_KHR", "", "_", "")
		fields := map[uint32][]reflect.StructField{}
		for _, q := range queries {
			if f, ok := byName[strings.ToUpper(short.Replace(strings.Replace(q.Name, "OPENCL_", "OPENCL", 1)))]; ok {
				fields[q.Param] = append(fields[q.Param], f)
			}
		}
		return fields
	})
}

var (
	platformFields = infoFields[PlatformInfo](registry.PlatformQueries)
	deviceFields   = infoFields[DeviceInfo](registry.DeviceQueries)
)

func (in inquiry) fill(info any, fields map[uint32][]reflect.StructField) {
	for q, data := range in.answers {
		for _, f := range fields[q.Param] {
			decodeAnswer(reflect.ValueOf(info).Elem().FieldByIndex(f.Index), q.Name, data)
		}
	}
}

// vendorTypes gives the types of the extensions' queries that are not plain numbers.
var vendorTypes = map[uint32]reflect.Type{
	raw.DEVICE_BOARD_NAME_AMD:         reflect.TypeFor[string](),
	raw.DEVICE_SPIR_VERSIONS:          reflect.TypeFor[string](),
	raw.DEVICE_SUB_GROUP_SIZES_INTEL:  reflect.TypeFor[[]int](),
	raw.DEVICE_GLOBAL_FREE_MEMORY_AMD: reflect.TypeFor[[]int](),
	raw.DEVICE_GPU_OVERLAP_NV:         reflect.TypeFor[bool](),
	raw.DEVICE_KERNEL_EXEC_TIMEOUT_NV: reflect.TypeFor[bool](),
	raw.DEVICE_INTEGRATED_MEMORY_NV:   reflect.TypeFor[bool](),

	raw.DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:              reflect.TypeFor[raw.DeviceCommandBufferCapabilitiesKHR](),
	raw.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: reflect.TypeFor[raw.CommandQueueProperties](),
	raw.DEVICE_HOST_MEM_CAPABILITIES_INTEL:                  reflect.TypeFor[raw.DeviceUnifiedSharedMemoryCapabilitiesINTEL](),
	raw.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:                reflect.TypeFor[raw.DeviceUnifiedSharedMemoryCapabilitiesINTEL](),
	raw.DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:  reflect.TypeFor[raw.DeviceUnifiedSharedMemoryCapabilitiesINTEL](),
	raw.DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:   reflect.TypeFor[raw.DeviceUnifiedSharedMemoryCapabilitiesINTEL](),
	raw.DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:         reflect.TypeFor[raw.DeviceUnifiedSharedMemoryCapabilitiesINTEL](),
	raw.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:              reflect.TypeFor[raw.DeviceFPAtomicCapabilitiesEXT](),
	raw.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:            reflect.TypeFor[raw.DeviceFPAtomicCapabilitiesEXT](),
	raw.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:            reflect.TypeFor[raw.DeviceFPAtomicCapabilitiesEXT](),
}

var partitionNames = map[raw.DevicePartitionProperty]string{
	raw.DEVICE_PARTITION_EQUALLY:            "CL_DEVICE_PARTITION_EQUALLY",
	raw.DEVICE_PARTITION_BY_COUNTS:          "CL_DEVICE_PARTITION_BY_COUNTS",
	raw.DEVICE_PARTITION_BY_AFFINITY_DOMAIN: "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN",
	raw.DEVICE_PARTITION_BY_NAMES_INTEL:     "CL_DEVICE_PARTITION_BY_NAMES_INTEL",
}

func (in inquiry) list(fields map[uint32][]reflect.StructField) []Property {
	var list []Property
	for q, data := range in.answers {
		t := vendorTypes[q.Param]
		switch {
		case len(fields[q.Param]) > 0:
			t = fields[q.Param][0].Type
		case t != nil:
		case q.Extension == "" || strings.HasSuffix(q.Name, "_DEVICES_KHR"):
			continue // handles and reference counts
		case len(data) == 4 || len(data) == 8:
			t = reflect.TypeFor[int]()
		default:
			list = append(list, Property{q.Name, hex.EncodeToString(data)})
			continue
		}
		v := reflect.New(t).Elem()
		decodeAnswer(v, q.Name, data)
		list = append(list, Property{q.Name, listed(v)})
	}
	return list
}

func listed(v reflect.Value) any {
	if partition, ok := v.Interface().([]raw.DevicePartitionProperty); ok {
		names := make([]string, len(partition))
		for i, p := range partition {
			names[i] = cmp.Or(partitionNames[p], strconv.Itoa(int(p)))
		}
		return names
	}
	group, named := registry.Groups[v.Type().Name()]
	switch {
	case named && group.Bits:
		return group.Names(v.Uint())
	case named:
		return group.Names(v.Uint())[0]
	case v.Kind() == reflect.Array:
		return hex.EncodeToString(v.Bytes())
	}
	return v.Interface()
}

func decodeAnswer(v reflect.Value, name string, data []byte) {
	var word [8]byte
	copy(word[:], data)
	number := binary.NativeEndian.Uint64(word[:])
	switch p := v.Addr().Interface().(type) {
	case *string:
		*p = strings.TrimSpace(query.Text(data))
	case *bool:
		*p = number != 0
	case *int:
		*p = int(number)
	case *Version:
		*p = unpackVersion(raw.Version(number))
	case *[]string:
		if !strings.Contains(name, "SPIRV") {
			*p = strings.FieldsFunc(query.Text(data), func(r rune) bool { return r == ' ' || r == ';' })
			break
		}
		for _, addr := range elementsOf[uintptr](data) {
			*p = append(*p, ffi.GoString(addr))
		}
	case *[]NameVersion:
		for _, n := range elementsOf[raw.NameVersion](data) {
			*p = append(*p, NameVersion{query.Text(n.Name[:]), unpackVersion(n.Version)})
		}
	case *[]int:
		*p = elementsOf[int](data)
	case *[]uint32:
		*p = elementsOf[uint32](data)
	case *[]raw.DevicePartitionProperty:
		if len(bytes.Trim(data, "\x00")) > 0 {
			*p = elementsOf[raw.DevicePartitionProperty](data)
		}
	default:
		copy(valueBytes(v), data)
	}
}

func newInquiry(queries []registry.Query, version, extensions uint32, ask func(uint32) query.Func) inquiry {
	v, _ := query.String(ask(version))
	e, _ := query.String(ask(extensions))
	return inquiry{queries, ask, parseVersion(v), strings.Fields(e)}
}
