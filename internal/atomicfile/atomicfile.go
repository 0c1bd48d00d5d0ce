// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".gocl-"

// Write gives the file at path the content that write produces. An existing file keeps its
// permissions, and a symbolic link keeps pointing at it. A device or a pipe is written directly.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		return fill(path, os.O_WRONLY, perm, write)
	}
	temp := filepath.Join(filepath.Dir(target), TempPrefix+rand.Text())
	err := fill(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm, write)
	if err == nil && statErr == nil {
		err = os.Chmod(temp, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temp, target)
	}
	if err != nil {
		_ = os.Remove(temp) // it may not exist
		if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == temp {
			e.Path = path
		}
	}
	return err
}

func fill(path string, flags int, perm fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, flags, perm)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = write(w); err == nil {
		err = w.Flush()
	}
	return errors.Join(err, f.Close())
}
