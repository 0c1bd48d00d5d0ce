package report

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"time"
)

// A Peer is a program of another language that runs beside the benchmark. For each line
// "NAME SIZE COUNT" of its input it does that work COUNT times, and answers with the seconds it took.
type Peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	dir string
}

// StartPeer copies the sources to a new folder, runs the build command there, if there is one, and starts
// the program.
func StartPeer(sources fs.FS, build []string, run ...string) (*Peer, error) {
	dir, err := os.MkdirTemp("", "gocl-peer-")
	if err != nil {
		return nil, err
	}
	p := &Peer{cmd: exec.Command(run[0], run[1:]...), dir: dir}
	if err = p.start(sources, build); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return p, nil
}

func (p *Peer) start(sources fs.FS, build []string) error {
	if err := os.CopyFS(p.dir, sources); err != nil {
		return err
	}
	if len(build) > 0 {
		compiler := exec.Command(build[0], build[1:]...)
		compiler.Dir = p.dir
		if out, err := compiler.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", build[0], err, out)
		}
	}
	p.cmd.Dir, p.cmd.Stderr = p.dir, os.Stderr
	p.in, p.out = Must(p.cmd.StdinPipe()), bufio.NewReader(Must(p.cmd.StdoutPipe()))
	return p.cmd.Start()
}

// Trial returns the peer's work of that name, or nil if there is no peer.
func (p *Peer) Trial(name string, size int) Trial {
	if p == nil {
		return nil
	}
	return func(n int) time.Duration {
		Must(fmt.Fprintln(p.in, name, size, n))
		var seconds float64
		if _, err := fmt.Fscanln(p.out, &seconds); err != nil {
			Check(fmt.Errorf("the peer failed at %s %d: %w", name, size, err))
		}
		return time.Duration(seconds * float64(time.Second))
	}
}

// Close ends the peer.
func (p *Peer) Close() {
	if p != nil {
		Check(p.in.Close())
		Check(p.cmd.Wait())
		Check(os.RemoveAll(p.dir))
	}
}
