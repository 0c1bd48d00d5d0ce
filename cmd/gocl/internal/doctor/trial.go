package doctor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// tryAlone runs a child whose loader sees one driver. Every loader takes a folder of .icd files.
func (c Config) tryAlone(ctx context.Context, file string) Trial {
	dir, err := os.MkdirTemp("", "gocl-doctor-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = os.WriteFile(filepath.Join(dir, "driver.icd"), []byte(file+"\n"), 0o600)
	}
	if err != nil {
		return Trial{Problem: "was not tried: " + err.Error()}
	}
	return c.try(ctx, []string{"OCL_ICD_VENDORS=" + dir + string(filepath.Separator), "OCL_ICD_FILENAMES=", "GOCL_DEVICE="}, file)
}

// try runs a child with additions to the environment, and follows it until it ends or a step takes too long.
func (c Config) try(ctx context.Context, env []string, args ...string) Trial {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, c.Command[0], slices.Concat(c.Command[1:], args)...)
	// A cached program would hide a broken compiler.
	cmd.Env = slices.Concat(os.Environ(), []string{"GOCL_CACHE=off"}, env)
	cmd.WaitDelay = time.Second // for what a driver has started, and left with the pipes
	var stderr head
	stdout, toParent := io.Pipe()
	cmd.Stdout, cmd.Stderr = toParent, &stderr
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Run()
		_ = toParent.Close()
	}()

	last := message{Step: "starting"}
	watchdog := time.AfterFunc(c.Timeout, stop)
	defer watchdog.Stop()
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadBytes('\n')
		var next message
		if data, ok := bytes.CutPrefix(line, []byte(messagePrefix)); ok && json.Unmarshal(data, &next) == nil {
			last = next
			watchdog.Reset(c.Timeout)
		}
		if err != nil {
			break
		}
	}
	switch err := <-ended; {
	case last.Step == "":
	case ctx.Err() != nil:
		last.Problem = fmt.Sprintf("hung for %v while %s", c.Timeout, last.Step)
	default:
		last.Problem = fmt.Sprintf("crashed while %s: %s", last.Step, cause(string(stderr), err))
	}
	return last.Trial
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const limit = 64 << 10
	*h = append(*h, p[:min(len(p), limit-len(*h))]...)
	return len(p), nil
}

var goTraceback = regexp.MustCompile(`(?m)^(PC=|goroutine \d|signal arrived)`)

// cause returns the last words of a child, with the signal that Go names before its traceback.
func cause(stderr string, exit error) string {
	lines := strings.Split(strings.TrimSpace(goTraceback.Split(stderr, 2)[0]), "\n")
	said := strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-2):], " ")), " ")
	status := "exit status 0"
	if exit != nil {
		status = exit.Error()
	}
	if said == "" {
		return status
	}
	return fmt.Sprintf("%.300s (%s)", said, status)
}
