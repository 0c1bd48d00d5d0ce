package progfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/ctype"
)

func sample(t testing.TB) (*Program, []byte) {
	p := &Program{
		Recipe: Recipe{
			Sources: []Source{{"é.cl", "-w", "text \xff"}, {Name: "b.cl"}}, Linked: true, Flags: "-x", SPIRV: []byte{1}, Constants: []Constant{{7, []byte{2}}},
		},
		Kernels:  []Kernel{{"k", []ctype.Param{{Name: "a", Declared: "T*", Space: ctype.Global, Const: true, Type: ctype.Number(ctype.Float, 3)}, {}}}},
		Binaries: []Binary{{"target", "log", []byte{3, 4}}},
	}
	data, err := p.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return p, data
}

func TestEveryCutAndEveryChangeIsRefused(t *testing.T) {
	want, data := sample(t)
	r := bytes.NewReader(append(data, "what follows"...))
	if got, err := Read(r); err != nil || !reflect.DeepEqual(got, want) || r.Len() != len("what follows") {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range data {
		changed := bytes.Clone(data)
		changed[i] ^= 0x10
		for _, bad := range [][]byte{data[:i], changed} {
			if _, err := Read(bytes.NewReader(bad)); err == nil {
				t.Fatalf("damage at %d went unnoticed", i)
			}
		}
	}
}

func TestMemoryFollowsTheDataAndNotTheClaim(t *testing.T) {
	_, data := sample(t)
	data = append(data, make([]byte, 16<<20)...)
	copies := uint64(3)
	if build, _ := debug.ReadBuildInfo(); strings.Contains(build.String(), "-race=true") {
		copies *= 2 // append then allocates twice
	}
	for size, want := range map[uint64]string{uint64(len(data)): "checksum", MaxSize: "cut short", MaxSize + 1: "larger than the limit"} {
		binary.LittleEndian.PutUint64(data[prefix-8:], size)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(bytes.NewReader(data))
		if runtime.ReadMemStats(&after); !strings.Contains(fmt.Sprint(err), want) || after.TotalAlloc-before.TotalAlloc > copies*uint64(len(data)) {
			t.Errorf("got %v after %d bytes", err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// The checksum would hide the decoder from a fuzzer, so this starts behind it too.
func FuzzRead(f *testing.F) {
	_, data := sample(f)
	f.Add(data)
	f.Add(data[prefix : len(data)-sha256.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = Read(bytes.NewReader(data))
		p, err := decode(data)
		if err != nil {
			return
		}
		again, err := p.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if q, err := Read(bytes.NewReader(again)); err != nil || len(q.Sources) != len(p.Sources) || !bytes.Equal(q.SPIRV, p.SPIRV) {
			t.Errorf("got %+v, %v; want %+v", q, err, p)
		}
	})
}
