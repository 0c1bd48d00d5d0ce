package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gocl/gocl/internal/testenv"
)

// openTerminal returns the two sides of a pseudo-terminal.
func openTerminal(t *testing.T) (screen, program *os.File) {
	screen = testenv.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { _ = screen.Close() })
	testenv.Check(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n := testenv.Must(unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN))
	return screen, testenv.Must(os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0))
}

func TestProgressAndInterrupt(t *testing.T) {
	screen, terminal := openTerminal(t)
	chart := filepath.Join(t.TempDir(), "chart.svg")
	testenv.Check(t, os.WriteFile(chart, []byte("the old chart"), 0o600))
	var stdout strings.Builder
	cmd := exec.CommandContext(t.Context(), "gocl", "bandwidth", "--mode=shmoo", "--plot", chart)
	cmd.Stdout, cmd.Stderr = &stdout, terminal
	testenv.Check(t, cmd.Start())
	testenv.Check(t, terminal.Close())

	shown := bufio.NewReader(screen)
	if bar, err := shown.ReadString('%'); !strings.Contains(bar, "measuring") {
		t.Fatalf("the terminal shows %q (%v), want a progress bar", bar, err)
	}
	testenv.Check(t, cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(shown) // it ends with an error when the other side closes
	testenv.Fails(t, cmd.Wait(), "exit status 130")
	if !strings.HasSuffix(string(rest), "\rgocl: interrupted\r\n") || stdout.Len() > 0 {
		t.Errorf("the terminal ends with %q, and the output is %q", rest, &stdout)
	}
	testenv.Equal(t, testenv.Must(os.ReadFile(chart)), []byte("the old chart"))
}
