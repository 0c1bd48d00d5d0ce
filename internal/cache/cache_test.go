package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func put(c *Cache, key string, data []byte) { c.Put(key, func() ([]byte, error) { return data, nil }) }

func TestTheEntryUsedLongestAgoGoesFirst(t *testing.T) {
	c := &Cache{filepath.Join(t.TempDir(), "new"), 3 * block}
	for i, key := range []string{"a", "b", "c"} {
		put(c, key, []byte(key))
		then := time.Now().Add(time.Duration(i-9) * time.Hour)
		if err := os.Chtimes(filepath.Join(c.Dir, key+suffix), then, then); err != nil {
			t.Fatal(err)
		}
	}
	c.Get("a")
	put(c, "d", []byte("d"))
	put(c, "huge", make([]byte, 4*block))
	var got []byte
	for _, key := range []string{"a", "b", "c", "d", "huge"} {
		got = append(got, c.Get(key)...)
	}
	if string(got) != "acd" || Key("a", "b") == Key("ab", "") {
		t.Errorf("got %.10q", got)
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	c := &Cache{filepath.Join(t.TempDir(), "new"), MaxSize}
	var wg sync.WaitGroup
	for g := range byte(8) {
		wg.Go(func() {
			for range 30 {
				put(c, "key", bytes.Repeat([]byte{g}, 100_000))
				if got := c.Get("key"); len(got) > 0 && bytes.Count(got, got[:1]) != 100_000 {
					t.Error("an entry was torn")
				}
			}
		})
	}
	wg.Wait()
}

func TestFolderThatOthersCanWriteIsNotUsed(t *testing.T) {
	c := &Cache{filepath.Join(t.TempDir(), "new"), MaxSize}
	put(c, "key", []byte("code"))
	if err := os.Chmod(c.Dir, 0o777); err != nil || runtime.GOOS != "windows" && c.Get("key") != nil {
		t.Errorf("the entry was used: %v", err)
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("GOCL_CACHE", "OFF")
	off := Default()
	t.Setenv("GOCL_CACHE", "elsewhere")
	if off != nil || Default().Dir != filepath.Join("elsewhere", "programs") {
		t.Errorf("got %v and %v", off, Default())
	}
}
