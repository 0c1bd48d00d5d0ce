package cl_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/registry"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMissingDeviceSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		env  []string
		want []any
	}{
		"library":  {[]string{"GOCL_LIBRARY=/no/such/libOpenCL.so"}, []any{raw.ErrNoLibrary, "GOCL_LIBRARY", "/no/such/libOpenCL.so"}},
		"other":    {[]string{"GOCL_LIBRARY=libc.so.6"}, []any{raw.ErrNoLibrary, "libc.so.6 has no clGetPlatformIDs"}},
		"platform": {[]string{"OCL_ICD_VENDORS=" + t.TempDir(), "OCL_ICD_FILENAMES="}, []any{"found no platform"}},
		"device":   {[]string{"GOCL_TEST_DRIVER=empty-platform no-devices"}, []any{"no platform has a device", "platform 0 Hollow, which is empty"}},
		"filter":   {[]string{"GOCL_DEVICE=Abacus"}, []any{`GOCL_DEVICE="Abacus"`, "none passes the filter", "found 0:0 "}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InChild(t, func() { fails(t, errOf(cl.Open()), append(c.want, cl.ErrNoDevice, "install")...) }, c.env...)
		})
	}
}

func TestEmptyPlatformHidesNoOther(t *testing.T) {
	testenv.InChild(t, func() {
		c := closing(t, must(cl.Open()))
		if i := c.Devices()[0].Platform().Index(); i == 0 || must(cl.Platforms())[0].Index() != 1 {
			t.Errorf("opened platform %d of %v", i, must(cl.Platforms()))
		}
	}, "GOCL_TEST_DRIVER=empty-platform", "GOCL_DEVICE=")
}

func TestOldVersionIsRefused(t *testing.T) {
	testenv.InChild(t, func() { fails(t, errOf(cl.Open()), cl.ErrUnsupported, "OpenCL 1.2, only 1.1") }, "GOCL_TEST_DRIVER=1.1")
}

func TestDiscoveryFromManyGoroutines(t *testing.T) {
	testenv.InChild(t, func() {
		lists := make([][]*cl.Device, 8)
		together(len(lists), func(i int) { lists[i] = must(cl.Devices()) })
		for _, list := range lists {
			equal(t, list, must(cl.Devices()))
		}
	})
}

func TestOpenPicksTheBestDevice(t *testing.T) {
	devices := cltest.Devices(t)
	equal(t, closing(t, must(cl.Open())).Devices(), devices[:1])
	if i := slices.IndexFunc(devices, func(d *cl.Device) bool { return d.Type() == cl.GPU }); i > 0 {
		t.Errorf("a GPU comes after a CPU: %v", devices)
	}
}

func TestFilters(t *testing.T) {
	for _, d := range must(cl.Devices()) {
		info, v := d.Info(), d.Version()
		index := fmt.Sprintf("%d:%d", d.Platform().Index(), d.Index())
		for i, c := range []struct {
			filter cl.Filter
			want   bool
		}{
			{cl.OfType(d.Type()), true},
			{cl.OfType(cl.Custom), false},
			{cl.MinVersion(v.Major, v.Minor), true},
			{cl.MinVersion(v.Major-1, 9), true},
			{cl.MinVersion(v.Major, v.Minor+1), false},
			{cl.WithExtensions(info.Extensions...), true},
			{cl.WithExtensions(info.Extensions[0], info.Extensions[0][:8]), false},
			{cl.WithQueues(cl.Profiling), true},
			{cl.WithQueues(cl.OutOfOrder), info.QueueProperties&raw.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0},
			{cl.WithByteOrder(binary.LittleEndian), true},
			{cl.WithByteOrder(binary.BigEndian), false},
			{cl.WithGLSharing(), slices.Contains(info.Extensions, "cl_khr_gl_sharing") || slices.Contains(info.Extensions, "cl_khr_gl_event")},
			{cl.Matching(""), true},
			{cl.Matching(index), true},
			{cl.Matching(index + "0"), false},
			{cl.Matching(fmt.Sprint(d.Index())), true},
			{cl.Matching(fmt.Sprint(d.Index() + 1)), false}, // whatever digits its name has
			{cl.Matching("abacus, " + strings.ToUpper(d.Name()[1:6])), true},
			{cl.Matching(strings.ToLower(d.Platform().Name())), true},
			{cl.Matching("GPU"), d.Type()&cl.GPU != 0},
			{cl.Matching(" Cpu "), d.Type()&cl.CPU != 0},
		} {
			devices, err := d.Platform().Devices(c.filter)
			if slices.Contains(devices, d) != c.want || len(devices) == 0 != errors.Is(err, cl.ErrNoDevice) {
				t.Errorf("filter %d on %v: got %v, %v; want %v", i, d, devices, err, c.want)
			}
		}
	}
}

func TestPropertiesAgreeWithTheDriver(t *testing.T) {
	for _, d := range must(cl.Devices()) {
		ask := func(param raw.DeviceInfo) query.Func { return query.Of(raw.GetDeviceInfo, d.Raw(), param) }
		info, listed := d.Info(), map[string]any{}
		for _, p := range slices.Concat(d.Properties(), d.Platform().Properties()) {
			if _, ok := listed[p.Name]; ok {
				t.Errorf("%s is listed twice", p.Name)
			}
			listed[p.Name] = p.Value
		}
		for name, c := range map[string]struct{ typed, want any }{
			"CL_DEVICE_MAX_COMPUTE_UNITS":   {info.MaxComputeUnits, must(query.Value[uint32](ask(raw.DEVICE_MAX_COMPUTE_UNITS)))},
			"CL_DEVICE_GLOBAL_MEM_SIZE":     {info.GlobalMemSize, must(query.Value[uint64](ask(raw.DEVICE_GLOBAL_MEM_SIZE)))},
			"CL_DEVICE_MAX_WORK_ITEM_SIZES": {info.MaxWorkItemSizes, must(query.Slice[uintptr](ask(raw.DEVICE_MAX_WORK_ITEM_SIZES)))},
			"CL_DRIVER_VERSION":             {info.DriverVersion, must(query.String(ask(raw.DRIVER_VERSION)))},
			"CL_DEVICE_OPENCL_C_VERSION":    {info.OpenCLCVersion, strings.TrimSpace(must(query.String(ask(raw.DEVICE_OPENCL_C_VERSION))))},
			"CL_DEVICE_ENDIAN_LITTLE":       {info.EndianLittle, true},
			"CL_PLATFORM_ICD_SUFFIX_KHR": {
				d.Platform().Info().ICDSuffix, must(query.String(query.Of(raw.GetPlatformInfo, d.Platform().Raw(), raw.PLATFORM_ICD_SUFFIX_KHR))),
			},
		} {
			if want := fmt.Sprint(c.want); fmt.Sprint(c.typed) != want || fmt.Sprint(listed[name]) != want {
				t.Errorf("%s: typed %v, listed %v, want %s", name, c.typed, listed[name], want)
			}
		}
		if names, _ := listed["CL_DEVICE_PARTITION_PROPERTIES"].([]string); slices.Contains(names, "CL_DEVICE_PARTITION_EQUALLY") !=
			slices.Contains(info.PartitionProperties, raw.DEVICE_PARTITION_EQUALLY) {
			t.Errorf("the partition properties %v are listed as %v", info.PartitionProperties, names)
		}
		if names, _ := listed["CL_DEVICE_SINGLE_FP_CONFIG"].([]string); !slices.Contains(names, "CL_FP_INF_NAN") {
			t.Errorf("the bit field is listed as %v", names)
		}
		for _, q := range registry.DeviceQueries {
			isHandle := slices.Contains([]uint32{raw.DEVICE_PLATFORM, raw.DEVICE_PARENT_DEVICE, raw.DEVICE_REFERENCE_COUNT}, q.Param)
			if q.Extension == "" && !isHandle && !cl.HasInfoField(q.Param) {
				t.Errorf("DeviceInfo has no field for %s", q.Name)
			}
		}
		if d.Version().AtLeast(3, 0) && !slices.Contains(info.OpenCLCAllVersions, cl.NameVersion{Name: "OpenCL C", Version: cl.Version{Major: 1, Minor: 2}}) {
			t.Errorf("got the versions %v", info.OpenCLCAllVersions)
		}
	}
}

func canSplit(how raw.DevicePartitionProperty) cl.Filter {
	return func(d *cl.Device) bool {
		return slices.Contains(d.Info().PartitionProperties, how) && d.Info().MaxComputeUnits > 1
	}
}

func TestSubDevicesRunKernels(t *testing.T) {
	cltest.Run(t, func(t *testing.T, whole *cl.Context) {
		d := whole.Devices()[0]
		units := d.Info().MaxComputeUnits
		for _, parts := range [][]*cl.Device{must(d.SplitEqually(units / 2)), must(d.SplitByCounts(1, units-1))} {
			if len(parts) != 2 || parts[0].Parent() != d || must(cl.AdoptDevice(parts[1].Raw())) != parts[1] {
				t.Fatalf("got %v", parts)
			}
			for _, devices := range [][]*cl.Device{parts[1:], parts} {
				c := cltest.NewContext(t, devices...)
				k, b := basic(t, c, "plus"), zeros[int32](t, c, 3)
				for _, part := range devices {
					q := closing(t, must(c.NewQueue(part)))
					if got := must(query.Value[raw.DeviceID](query.Of(raw.GetCommandQueueInfo, q.Raw(), raw.QUEUE_DEVICE))); got != part.Raw() {
						t.Errorf("the queue is not on %v", part)
					}
					check(t, must(q.Start(k, cl.Range(3), b, 2)).Wait(t.Context()))
				}
				equal(t, cltest.Read(t, b), slices.Repeat([]int32{int32(2 * len(devices))}, 3))
			}
		}
		fails(t, errOf(d.SplitEqually(0)), "compute units")
		fails(t, errOf(d.SplitByCounts(units, 1)), "compute units")
		fails(t, errOf(d.SplitByCounts()), "compute units")
	}, canSplit(raw.DEVICE_PARTITION_EQUALLY), canSplit(raw.DEVICE_PARTITION_BY_COUNTS))
}

func TestSplitByAffinity(t *testing.T) {
	t.Run("real", func(t *testing.T) {
		for _, d := range cltest.Devices(t) {
			parts, err := d.SplitByAffinity(cl.NextDomain)
			if !canSplit(raw.DEVICE_PARTITION_BY_AFFINITY_DOMAIN)(d) {
				fails(t, err, cl.ErrUnsupported)
			} else if err == nil && parts[0].Parent() != d {
				t.Errorf("got %v", parts)
			}
		}
	})
	t.Run("disguised", func(t *testing.T) {
		testenv.InChild(t, func() {
			cltest.Run(t, func(t *testing.T, c *cl.Context) {
				d := c.Devices()[0]
				parts := must(d.SplitByAffinity(cl.L1Cache))
				if len(parts) != d.Info().MaxComputeUnits || parts[0].Info().MaxComputeUnits != 1 {
					t.Errorf("got %v", parts)
				}
				fails(t, errOf(d.SplitByAffinity(cl.NUMANode)), cl.ErrUnsupported)
			}, canSplit(raw.DEVICE_PARTITION_EQUALLY))
		}, "GOCL_TEST_DRIVER=l1-affinity "+strings.TrimSuffix(os.Getenv("GOCL_TEST_DRIVER"), "off"))
	})
}
