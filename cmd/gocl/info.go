package main

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/cmd/gocl/internal/doctor"
)

func newInfo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info",
		Short: "List the platforms and devices",
		Long:  "List the platforms and devices, and mark the one that cl.Open picks.\nJSON and HTML always have every property.",
		Example: `  gocl info
  gocl info --all --device gpu
  gocl info --html > devices.html`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	selected := addSelection(cmd)
	all := cmd.Flags().BoolP("all", "a", false, "show every property")
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	asHTML := cmd.Flags().Bool("html", false, "write a page with a column for each device")
	cmd.MarkFlagsMutuallyExclusive("json", "html")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		devices, err := selected.devices()
		if err != nil {
			return err
		}
		write := writeSummary
		switch {
		case *asJSON:
			write = writeInfoJSON
		case *asHTML:
			write = writeInfoHTML
		case *all:
			write = writeProperties
		}
		if defaultDevice() == nil {
			cmd.PrintErrln("gocl: GOCL_DEVICE matches no device, so cl.Open fails")
		}
		return write(cmd.OutOrStdout(), inOrder(devices))
	}
	return cmd
}

// startsPlatform reports whether the i-th of devices is the first of its platform.
func startsPlatform(devices []*cl.Device, i int) bool {
	return i == 0 || devices[i].Platform() != devices[i-1].Platform()
}

func writeSummary(w io.Writer, devices []*cl.Device) error {
	return writeTable(w, 0, func(w io.Writer) {
		fmt.Fprintln(w, "  ID\tDEVICE\tTYPE\tUNITS\tMEMORY\tOPENCL\tPLATFORM\tDRIVER")
		for _, d := range devices {
			info, mark := d.Info(), " "
			if d == defaultDevice() {
				mark = "*"
			}
			fmt.Fprintf(w, "%s %s\t%s\t%v\t%d\t%s\t%v\t%s\t%s\n", mark, doctor.ID(d), d.Name(), d.Type(),
				info.MaxComputeUnits, roughSize(info.GlobalMemSize), d.Version(), d.Platform().Name(), info.DriverVersion)
		}
		if slices.Contains(devices, defaultDevice()) {
			fmt.Fprintln(w, "\n* cl.Open picks this device. GOCL_DEVICE=ID picks another.")
		}
	})
}

func writeProperties(w io.Writer, devices []*cl.Device) error {
	return writeTable(w, 0, func(w io.Writer) {
		section := func(title string, properties []cl.Property) {
			fmt.Fprintln(w, title)
			for _, p := range properties {
				fmt.Fprintf(w, "  %s\t%s\n", p.Name, strings.Join(items(p.Value), ", "))
			}
			fmt.Fprintln(w)
		}
		for i, d := range devices {
			if p := d.Platform(); startsPlatform(devices, i) {
				section(fmt.Sprintf("Platform %d: %s", p.Index(), p.Name()), p.Properties())
			}
			title := fmt.Sprintf("Device %s: %s", doctor.ID(d), d.Name())
			if d == defaultDevice() {
				title += " (cl.Open picks this device)"
			}
			section(title, d.Properties())
		}
	})
}

// plain turns a property's value into a bool, an int, a string, or a list of those.
func plain(value any) any {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Slice {
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i).Interface())
		}
		return list
	}
	if s, ok := value.(fmt.Stringer); ok {
		return s.String()
	}
	if bus, ok := value.(raw.DevicePCIBusInfoKHR); ok {
		return fmt.Sprintf("%04x:%02x:%02x.%x", bus.PCIDomain, bus.PCIBus, bus.PCIDevice, bus.PCIFunction)
	}
	if v.Kind() == reflect.Struct {
		var fields []any
		for f, field := range v.Fields() {
			if f.IsExported() {
				fields = append(fields, fmt.Sprintf("%s=%v", f.Name, field))
			}
		}
		return fields
	}
	return value
}

// items returns a property's value as text, one entry for each element of a list.
func items(value any) (texts []string) {
	list, isList := plain(value).([]any)
	if !isList {
		list = []any{plain(value)}
	}
	for _, item := range list {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func writeInfoJSON(w io.Writer, devices []*cl.Device) error {
	type device struct {
		ID         string         `json:"id"`
		Name       string         `json:"name"`
		Default    bool           `json:"default"`
		Properties map[string]any `json:"properties"`
	}
	type platform struct {
		Index      int            `json:"index"`
		Name       string         `json:"name"`
		Properties map[string]any `json:"properties"`
		Devices    []device       `json:"devices"`
	}
	byName := func(properties []cl.Property) map[string]any {
		m := map[string]any{}
		for _, p := range properties {
			m[p.Name] = plain(p.Value)
		}
		return m
	}
	var platforms []platform
	for i, d := range devices {
		if p := d.Platform(); startsPlatform(devices, i) {
			platforms = append(platforms, platform{Index: p.Index(), Name: p.Name(), Properties: byName(p.Properties())})
		}
		last := &platforms[len(platforms)-1]
		last.Devices = append(last.Devices, device{doctor.ID(d), d.Name(), d == defaultDevice(), byName(d.Properties())})
	}
	return writeJSON(w, map[string]any{"platforms": platforms})
}

//go:embed info.html.tmpl
var infoPage string

func writeInfoHTML(w io.Writer, devices []*cl.Device) error {
	type column struct {
		ID, Name, Platform string
		Default            bool
	}
	type row struct {
		Name  string
		Cells [][]string
	}
	var page struct {
		Columns []column
		Rows    []row
	}
	for i, d := range devices {
		page.Columns = append(page.Columns, column{doctor.ID(d), d.Name(), d.Platform().Name(), d == defaultDevice()})
		at := -1 // a property that the earlier devices lack goes after the one before it
		for _, p := range append(d.Platform().Properties(), d.Properties()...) {
			if found := slices.IndexFunc(page.Rows, func(r row) bool { return r.Name == p.Name }); found >= 0 {
				at = found
			} else {
				at++
				page.Rows = slices.Insert(page.Rows, at, row{p.Name, make([][]string, len(devices))})
			}
			page.Rows[at].Cells[i] = items(p.Value)
		}
	}
	return template.Must(template.New("").Parse(infoPage)).Execute(w, page)
}
