// Package progfile reads and writes saved programs. docs/programs.md describes the format.
package progfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gocl/gocl/internal/ctype"
)

const (
	magic   = "GOCLPROG"
	version = 1
	// prefix is the length of the magic, the version and the file's size.
	prefix = len(magic) + 4 + 8
	// MaxSize is the limit on a saved program, in bytes.
	MaxSize = 1 << 30
)

// A Recipe is all that it takes to build a program on any driver.
type Recipe struct {
	Sources []Source `json:"sources,omitempty"`
	// Linked says that each source is compiled alone, and that Flags are the linker's.
	Linked    bool       `json:"linked,omitempty"`
	Flags     string     `json:"flags,omitempty"`
	SPIRV     []byte     `json:"-"`
	Constants []Constant `json:"constants,omitempty"`
}

// A Source is a text with its defines and includes written in.
type Source struct {
	Name  string `json:"name"`
	Flags string `json:"flags,omitempty"`
	Text  string `json:"-"`
}

// A Constant is the value of a SPIR-V specialization constant.
type Constant struct {
	ID    uint32 `json:"id"`
	Value []byte `json:"value"`
}

// A Kernel is a kernel's signature.
type Kernel struct {
	Name   string        `json:"name"`
	Params []ctype.Param `json:"params"`
}

// A Binary is a program as one driver has compiled it.
type Binary struct {
	Target string `json:"target"`
	Log    string `json:"log,omitempty"`
	Data   []byte `json:"-"`
}

// A Program is the content of a file.
type Program struct {
	Recipe
	Kernels  []Kernel `json:"kernels"`
	Binaries []Binary `json:"binaries"`
}

// Encode returns the file that holds p.
func (p *Program) Encode() ([]byte, error) {
	header, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	sections := [][]byte{header, p.SPIRV}
	for _, s := range p.Sources {
		sections = append(sections, []byte(s.Text))
	}
	for _, b := range p.Binaries {
		sections = append(sections, b.Data)
	}
	size := prefix + sha256.Size
	for _, s := range sections {
		size += 8 + len(s)
	}
	if size > MaxSize {
		return nil, tooLarge(uint64(size))
	}
	data := append(make([]byte, 0, size), magic...)
	data = binary.LittleEndian.AppendUint32(data, version)
	data = binary.LittleEndian.AppendUint64(data, uint64(size))
	for _, s := range sections {
		data = append(binary.LittleEndian.AppendUint64(data, uint64(len(s))), s...)
	}
	sum := sha256.Sum256(data)
	return append(data, sum[:]...), nil
}

func tooLarge(size uint64) error {
	return fmt.Errorf("a saved program of %d bytes is larger than the limit of %d", size, MaxSize)
}

var (
	errCut     = errors.New("the saved program is cut short")
	errDamaged = errors.New("the saved program is damaged")
)

// Read reads one file from r, and nothing after it.
func Read(r io.Reader) (*Program, error) {
	head, err := io.ReadAll(io.LimitReader(r, int64(prefix)))
	switch n := min(len(head), len(magic)); {
	case err != nil:
		return nil, err
	case n == 0 || string(head[:n]) != magic[:n]:
		return nil, errors.New("not a saved gocl program")
	case len(head) < prefix:
		return nil, errCut
	}
	if v := binary.LittleEndian.Uint32(head[len(magic):]); v != version {
		return nil, fmt.Errorf("the saved program has format %d, and this release reads format %d", v, version)
	}
	size := binary.LittleEndian.Uint64(head[len(magic)+4:])
	if size > MaxSize {
		return nil, tooLarge(size)
	}
	if size < uint64(prefix+sha256.Size) {
		return nil, errDamaged
	}
	file, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(head), r), int64(size)))
	if err != nil {
		return nil, err
	}
	if uint64(len(file)) < size {
		return nil, errCut
	}
	content := file[:size-sha256.Size]
	if sum := sha256.Sum256(content); !bytes.Equal(sum[:], file[len(content):]) {
		return nil, fmt.Errorf("%w: its checksum does not match", errDamaged)
	}
	return decode(content[prefix:])
}

func decode(rest []byte) (*Program, error) {
	ok := true
	next := func() []byte {
		if ok = ok && len(rest) >= 8 && binary.LittleEndian.Uint64(rest) <= uint64(len(rest)-8); !ok {
			return nil
		}
		end := 8 + binary.LittleEndian.Uint64(rest)
		section := rest[8:end:end]
		rest = rest[end:]
		return section
	}
	p := new(Program)
	if err := json.Unmarshal(next(), p); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if spirv := next(); len(spirv) > 0 {
		p.SPIRV = spirv
	}
	for i := range p.Sources {
		p.Sources[i].Text = string(next())
	}
	for i := range p.Binaries {
		p.Binaries[i].Data = next()
	}
	if !ok || len(rest) > 0 {
		return nil, errDamaged
	}
	return p, nil
}
