// Package trace writes a timeline in the JSON trace event format, which Perfetto opens.
package trace

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"
)

// A File is a trace that is valid JSON after every write, so a program may end at any time.
type File struct {
	start time.Time

	mu     sync.Mutex
	file   *os.File
	end    int64 // where the closing bracket is
	tracks int
	err    error
}

// FromEnvironment returns the process's trace, or nil unless GOCL_TRACE names a file.
var FromEnvironment = sync.OnceValues(func() (*File, error) {
	path := os.Getenv("GOCL_TRACE")
	if path == "" {
		return nil, nil
	}
	f, err := Create(path)
	if err != nil {
		return nil, fmt.Errorf("GOCL_TRACE: %w", err)
	}
	return f, nil
})

// Create starts a trace. The file stays open until the process ends.
func Create(path string) (*File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	f := &File{start: time.Now(), file: file}
	f.write(entry{Phase: "M", Name: "process_name", Args: map[string]any{"name": "gocl"}})
	return f, f.Err()
}

type entry struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur"`
	Args     map[string]any `json:"args,omitempty"`
}

func (f *File) write(e entry) {
	e.Process = os.Getpid()
	text, err := json.Marshal(e)
	f.mu.Lock()
	defer f.mu.Unlock()
	separator := ",\n"
	if f.end == 0 {
		separator = "[\n"
	}
	if err == nil {
		_, err = f.file.WriteAt(fmt.Appendf(nil, "%s%s\n]\n", separator, text), f.end)
		f.end += int64(len(separator) + len(text))
	}
	if f.err == nil {
		f.err = err
	}
}

// Err returns the first failure to write.
func (f *File) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// A Track is one queue's part of a trace. Viewers need the spans of a row not to overlap, so a track
// grows rows as it needs them.
type Track struct {
	file *File
	name string

	mu   sync.Mutex
	rows []row
}

type row struct {
	id  int
	end time.Time
}

const maxRows = 256

// Track adds a track, which shows from its first span.
func (f *File) Track(name string) *Track { return &Track{file: f, name: name} }

// Span records work, with the number of bytes that it moved, if any.
func (t *Track) Span(name string, start time.Time, d time.Duration, bytes int) {
	e := entry{Phase: "X", Name: name, Track: t.place(start, d), Start: micros(start.Sub(t.file.start)), Duration: micros(d)}
	if bytes > 0 {
		e.Args = map[string]any{"bytes": bytes}
	}
	t.file.write(e)
}

func (t *Track) place(start time.Time, d time.Duration) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.rows {
		if r := &t.rows[i]; !start.Before(r.end) || i == maxRows-1 {
			r.end = start.Add(d)
			return r.id
		}
	}
	t.file.mu.Lock()
	t.file.tracks++
	id := t.file.tracks
	t.file.mu.Unlock()
	t.file.write(entry{Phase: "M", Name: "thread_name", Track: id, Args: map[string]any{"name": t.name}})
	t.rows = append(t.rows, row{id, start.Add(d)})
	return id
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
