// Package cache keeps files under a key, in a folder of bounded size that processes share.
//
// An entry appears by a rename and is never changed, so there are no locks. Nothing here reports a
// failure: a cache that does not work only costs time. Readers must check what they get.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gocl/gocl/internal/atomicfile"
)

const (
	// MaxSize is the default limit on all entries together, in bytes.
	MaxSize = 256 << 20
	// block is the least that an entry counts for, which bounds their number.
	block  = 64 << 10
	suffix = ".goclprog"
)

// A Cache is a folder of entries.
type Cache struct {
	Dir   string
	Limit int64
}

// Default returns the cache that GOCL_CACHE selects, or nil if there is none.
func Default() *Cache {
	dir := os.Getenv("GOCL_CACHE")
	if slices.Contains([]string{"off", "0", "false", "no", "none"}, strings.ToLower(dir)) {
		return nil
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(base, "gocl")
	}
	return &Cache{filepath.Join(dir, "programs"), MaxSize}
}

// Key returns a name that differs if any of the parts does.
func Key(parts ...string) string {
	h := sha256.New()
	for _, p := range parts {
		h.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(p))))
		_, _ = io.WriteString(h, p) // a hash never fails
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Get returns an entry, or nil.
func (c *Cache) Get(key string) []byte {
	path := filepath.Join(c.Dir, key+suffix)
	info, err := os.Lstat(path)
	// An entry is code that will run, so another user's is no use.
	if err != nil || !info.Mode().IsRegular() || info.Size() > c.Limit || !isPrivate(info) || !c.isPrivate() {
		return nil
	}
	if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(path, now, now) // marks it as used
	}
	data, _ := os.ReadFile(path)
	return data
}

func (c *Cache) isPrivate() bool {
	info, err := os.Stat(c.Dir)
	return err == nil && isPrivate(info)
}

// Put stores what content returns, and removes the entries that were used longest ago to make room.
// It does not call content if it cannot store the result.
func (c *Cache) Put(key string, content func() ([]byte, error)) {
	if os.MkdirAll(c.Dir, 0o700) != nil || !c.isPrivate() {
		return
	}
	path := filepath.Join(c.Dir, key+suffix)
	_ = os.Remove(path) // a refused entry must not pass on its permissions
	_ = atomicfile.Write(path, 0o600, func(w io.Writer) error {
		data, err := content()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
	c.trim()
}

func (c *Cache) trim() {
	names, _ := os.ReadDir(c.Dir)
	var entries []fs.FileInfo
	for _, name := range names {
		info, err := name.Info()
		switch {
		case err != nil:
		case strings.HasSuffix(info.Name(), suffix):
			entries = append(entries, info)
		case strings.HasPrefix(info.Name(), atomicfile.TempPrefix) && time.Since(info.ModTime()) > time.Hour:
			_ = os.Remove(filepath.Join(c.Dir, info.Name())) // its writer died
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := c.Limit
	for _, e := range entries {
		if size := max(e.Size(), block); size <= room {
			room -= size
		} else {
			_ = os.Remove(filepath.Join(c.Dir, e.Name())) // another process may have been first
		}
	}
}
