package cl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/source"
)

// A BuildOption configures a build.
type BuildOption interface{ configure(*buildConfig) error }

type buildConfig struct {
	defines   []source.Define
	roots     []fs.FS
	flags     []string
	devices   []*Device
	chosen    bool // by an option
	constants []progfile.Constant
}

type buildOption func(*buildConfig) error

func (f buildOption) configure(c *buildConfig) error { return f(c) }

// configureBuild applies options. The devices default to all of the context's.
func (c *core) configureBuild(opts []BuildOption) (*buildConfig, error) {
	config := &buildConfig{devices: c.devices}
	for _, opt := range opts {
		if opt == nil {
			continue
		}
		if err := opt.configure(config); err != nil {
			return nil, err
		}
	}
	if err := checkDevices(config.devices); err != nil {
		return nil, err
	}
	for _, d := range config.devices {
		if err := checkMember(d, c.devices, "context"); err != nil {
			return nil, err
		}
	}
	return config, nil
}

func (c *buildConfig) flagText() string { return strings.Join(c.flags, " ") }

// An optionKind is a set of build options.
type optionKind uint8

const (
	textOptions optionKind = 1 << iota
	flagOptions
	constantOptions
	deviceOptions
)

// only refuses the options that a build could not honour.
func (c *buildConfig) only(allowed optionKind) error {
	for i, kind := range [...]struct {
		given bool
		name  string
	}{
		{len(c.defines)+len(c.roots) > 0, "Define and Include apply only to source text"},
		{len(c.flags) > 0, "compiler flags do not apply to a saved program, which has its own"},
		{len(c.constants) > 0, "Specialize applies only to SPIR-V"},
		{c.chosen, "ForDevices does not apply, since the binaries name the devices"},
	} {
		if kind.given && allowed&(1<<i) == 0 {
			return errors.New(kind.name)
		}
	}
	return nil
}

// A CompilerFlag is a build option that goes to the driver's compiler as it is.
type CompilerFlag string

// The standard's flags.
const (
	// FastMath is UnsafeMath and FiniteMath, and allows less accurate built-in functions.
	FastMath CompilerFlag = "-cl-fast-relaxed-math"
	// UnsafeMath allows optimisations that break IEEE 754. It includes MultiplyAdd and NoSignedZeros.
	UnsafeMath CompilerFlag = "-cl-unsafe-math-optimizations"
	// FiniteMath assumes that there are no NaNs or infinities.
	FiniteMath CompilerFlag = "-cl-finite-math-only"
	// MultiplyAdd allows a*b+c to be one operation of lower accuracy.
	MultiplyAdd CompilerFlag = "-cl-mad-enable"
	// NoSignedZeros ignores the sign of zero.
	NoSignedZeros CompilerFlag = "-cl-no-signed-zeros"
	// DenormalsAreZero allows denormal numbers to be flushed to zero.
	DenormalsAreZero CompilerFlag = "-cl-denorms-are-zero"
	// SinglePrecisionConstants makes constants such as 0.1 floats.
	SinglePrecisionConstants CompilerFlag = "-cl-single-precision-constant"
	// ExactDivideAndSqrt rounds float division and sqrt correctly, on devices that can.
	ExactDivideAndSqrt CompilerFlag = "-cl-fp32-correctly-rounded-divide-sqrt"
	// NoOptimization turns the optimiser off.
	NoOptimization CompilerFlag = "-cl-opt-disable"
	// NoWarnings suppresses warnings.
	NoWarnings CompilerFlag = "-w"
	// WarningsAreErrors fails a build that has a warning.
	WarningsAreErrors CompilerFlag = "-Werror"
)

func (f CompilerFlag) configure(c *buildConfig) error {
	if strings.Contains(string(f), "\x00") {
		return fmt.Errorf("the flag %q has a NUL byte", string(f))
	}
	c.flags = append(c.flags, string(f))
	return nil
}

// Standard selects a version of OpenCL C. Without it a source is OpenCL C 1.2.
func Standard(major, minor int) BuildOption {
	return CompilerFlag(fmt.Sprintf("-cl-std=CL%d.%d", major, minor))
}

// Define sets a macro. A string is its text, which must stay within one line. A bool is 1 or 0,
// and a number is a constant of the same value: a float32 is a float and a float64 a double.
func Define(name string, value any) BuildOption {
	return buildOption(func(c *buildConfig) error {
		text, ok := constantText(reflect.ValueOf(value))
		if !ok {
			return fmt.Errorf("define %s: want a string, a number or a bool, got %T", name, value)
		}
		c.defines = append(slices.DeleteFunc(c.defines, func(d source.Define) bool { return d.Name == name }), source.Define{Name: name, Value: text})
		return nil
	})
}

func constantText(v reflect.Value) (text string, ok bool) {
	switch {
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.Kind() == reflect.Bool && v.Bool():
		return "1", true
	case v.Kind() == reflect.Bool:
		return "0", true
	case v.CanInt() && v.Int() == math.MinInt64:
		return "(-9223372036854775807L - 1)", true
	case v.CanInt():
		text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint() && v.Type() == reflect.TypeFor[Half]():
		return constantText(reflect.ValueOf(Half(v.Uint()).Float32()))
	case v.CanUint():
		text = strconv.FormatUint(v.Uint(), 10) + "u"
	case v.CanFloat():
		text = strconv.FormatFloat(v.Float(), 'e', -1, v.Type().Bits())
		if special := map[string]string{"NaN": "NAN", "+Inf": "INFINITY", "-Inf": "-INFINITY"}[text]; special != "" || v.Kind() == reflect.Float32 {
			text = cmp.Or(special, text+"f")
		}
	default:
		return "", false
	}
	if text[0] == '-' {
		text = "(" + text + ")"
	}
	return text, true
}

// Include adds a file system in which #include looks for files. For a folder, use [os.DirFS].
func Include(fsys fs.FS) BuildOption {
	return buildOption(func(c *buildConfig) error {
		if fsys == nil {
			return errNil("file system")
		}
		c.roots = append(c.roots, fsys)
		return nil
	})
}

// ForDevices builds for some of the context's devices, instead of all.
func ForDevices(devices ...*Device) BuildOption {
	devices = slices.Clone(devices)
	return buildOption(func(c *buildConfig) error {
		c.devices, c.chosen = devices, true
		return nil
	})
}

// Specialize sets a specialization constant of a SPIR-V module. The value is a bool, or a number of
// the constant's very type.
func Specialize(id uint32, value any) BuildOption {
	return buildOption(func(c *buildConfig) error {
		v := reflect.ValueOf(value)
		if v.Kind() != reflect.Bool {
			if !v.IsValid() {
				return errNil("value of a specialization constant")
			}
			if _, err := ctype.Of(v.Type()); err != nil {
				return fmt.Errorf("specialization constant %d: %w", id, err)
			}
		}
		held := reflect.New(v.Type()).Elem()
		held.Set(v)
		c.constants = append(c.constants, progfile.Constant{ID: id, Value: valueBytes(held)})
		return nil
	})
}
