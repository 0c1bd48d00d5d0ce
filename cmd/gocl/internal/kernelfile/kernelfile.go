// Package kernelfile builds a kernel file as a C compiler would: its includes may lie anywhere on
// disk, and messages name files by paths that lead to them.
package kernelfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing/fstest"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/source"
)

// A File is a kernel file with the folders that its includes are looked for in.
type File struct {
	given  string   // the path as the user wrote it
	path   string   // absolute, as are the rest
	search []string // folders
	root   string   // the folder that names in the program's text start from
	text   string
}

// Text returns the file with its includes written in.
func (f *File) Text() string { return f.text }

// Open finds a file and its includes. Those are looked for beside the file that has them, then in each
// of includeDirs, then beside the file at path.
func Open(path string, includeDirs []string) (*File, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, errors.Unwrap(err))
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("read %s: not a regular file", path)
	}
	f := &File{given: path}
	for _, dir := range append(slices.Clip(includeDirs), filepath.Dir(path)) {
		dir, err := filepath.Abs(dir)
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return nil, fmt.Errorf("search for includes: %w", err)
		}
		f.search = append(f.search, dir)
	}
	home := f.search[len(f.search)-1]
	f.path = filepath.Join(home, filepath.Base(path))

	// An fs.FS has no "..", so the root must hold every include. The lowest one that finds the same files
	// as the top of the disk keeps this machine's folders out of the text.
	f.root = filepath.VolumeName(home) + string(filepath.Separator)
	want, err := f.reads()
	if err != nil {
		f.root = home // for a shorter name in the error
		_, nearby := f.reads()
		return nil, fmt.Errorf("read %s: %w", path, cmp.Or(nearby, err))
	}
	for f.root = home; f.root != filepath.Dir(f.root); f.root = filepath.Dir(f.root) {
		if got, err := f.reads(); err == nil && slices.Equal(got, want) {
			break
		}
	}
	return f, nil
}

// reads lists the files that are written in under the present root.
func (f *File) reads() (paths []string, err error) {
	name, _ := f.name(f.path)
	record := openFunc(func(name string) (fs.File, error) {
		file, err := f.open(name)
		if err == nil {
			paths = append(paths, f.resolve(name))
		}
		return file, err
	})
	unit, err := source.Load(source.Input{Name: name, FS: record, Roots: []fs.FS{openFunc(f.forward)}})
	if err == nil && f.text == "" {
		f.text = unit.Text
	}
	return paths, err
}

type openFunc func(name string) (fs.File, error)

func (open openFunc) Open(name string) (fs.File, error) { return open(name) }

// name returns the name of a path under the root.
func (f *File) name(path string) (name string, ok bool) {
	rel, err := filepath.Rel(f.root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (f *File) resolve(name string) string { return filepath.Join(f.root, filepath.FromSlash(name)) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (f *File) open(name string) (fs.File, error) {
	if !isFile(f.resolve(name)) {
		return nil, fs.ErrNotExist
	}
	return os.Open(f.resolve(name))
}

// forward answers for a header of the search path with an #include of its name under the root. So each
// file has one name however it is reached, which "#pragma once" and ".." in that header rely on.
func (f *File) forward(name string) (fs.File, error) {
	for _, dir := range f.search {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if !isFile(path) {
			continue
		}
		if target, ok := f.name(path); ok {
			return fstest.MapFS{name: {Data: []byte("#include <" + target + ">")}}.Open(name)
		}
		return os.Open(path) // on another drive
	}
	return nil, fs.ErrNotExist
}

// plainPath matches the paths that every driver reads as one word of its options.
var plainPath = regexp.MustCompile(`^[\pL\pN/:._+~@-]+$`)

// Build compiles the file. The driver gets the search path too, for includes that a macro names.
func (f *File) Build(ctx context.Context, c *cl.Context, opts ...cl.BuildOption) (*cl.Program, error) {
	name, _ := f.name(f.path)
	opts = append(slices.Clip(opts), cl.Include(openFunc(f.forward)))
	for _, dir := range f.search {
		if dir = filepath.ToSlash(dir); plainPath.MatchString(dir) {
			opts = append(opts, cl.CompilerFlag("-I "+dir))
		}
	}
	return c.BuildFS(ctx, openFunc(f.open), name, opts...)
}

// Path turns the file name of a diagnostic into a path like the one that Open was given.
func (f *File) Path(name string) string {
	path := f.resolve(name)
	if !isFile(path) {
		return name // one of the driver's, or from the user's own #line
	}
	rel, err := filepath.Rel(filepath.Dir(f.path), path)
	if err != nil {
		return path
	}
	short := filepath.Join(filepath.Dir(f.given), rel)
	if !isFile(short) { // ".." after a symbolic link
		return path
	}
	return short
}
