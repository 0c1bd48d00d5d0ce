package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/edges"
	"github.com/gocl/gocl/internal/testenv"
	"github.com/gocl/gocl/pool"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var roomy = limits{upload: 1 << 20, pixels: 1 << 20, requests: 64, queues: 2, timeout: time.Minute}

// A site is a service on a loopback port of its own.
type site struct {
	*service
	*httptest.Server
}

func start(t testing.TB, l limits) site {
	set := testenv.Must(pool.Open())
	s := testenv.Must(newService(t.Context(), set, l))
	server := httptest.NewServer(s.routes())
	t.Cleanup(func() {
		server.Close()
		testenv.Check(t, errors.Join(s.pool.Close(), set.Close()))
	})
	return site{s, server}
}

// A sample is a file to upload, and the pixels of the right answer.
type sample struct{ file, want []byte }

func newSample(seed, width, height int) sample {
	m := image.NewGray(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for i := range m.Pix {
		m.Pix[i] = uint8(random.IntN(64))
	}
	var file bytes.Buffer
	testenv.Must(0, png.Encode(&file, m))
	return sample{file.Bytes(), edges.OnHost(m).Pix}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func post(ctx context.Context, client *http.Client, url, kind string, body io.Reader) (answer, error) {
	request := testenv.Must(http.NewRequestWithContext(ctx, http.MethodPost, url+"/edges", body))
	request.Header.Set("Content-Type", kind)
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, data}, err
}

func (s site) send(t testing.TB, file []byte) answer {
	return testenv.Must(post(t.Context(), s.Client(), s.URL, "", bytes.NewReader(file)))
}

func (a answer) matches(s sample) error {
	m, err := png.Decode(bytes.NewReader(a.body))
	if gray, _ := m.(*image.Gray); err != nil || a.status != http.StatusOK || gray == nil || !bytes.Equal(gray.Pix, s.want) {
		return fmt.Errorf("a wrong answer: %d %.80q", a.status, a.body)
	}
	return nil
}

func (a answer) is(t *testing.T, status int, text string) {
	t.Helper()
	if a.status != status || !bytes.Contains(a.body, []byte(text)) {
		t.Errorf("got %d %.200q, want %d %q", a.status, a.body, status, text)
	}
}

// occupy keeps every worker busy until the returned function is called.
func (s site) occupy(t testing.TB) (release func()) {
	var started sync.WaitGroup
	gate := make(chan struct{})
	for range s.pool.Workers() {
		started.Add(1)
		testenv.Must(pool.Submit(t.Context(), s.pool, func(context.Context, *cl.Queue, *edges.Filter) (any, error) {
			started.Done()
			<-gate
			return nil, nil
		}))
	}
	started.Wait()
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return release
}

func (s site) awaitRequests(t testing.TB, n int) {
	t.Helper()
	if !testenv.Eventually(func() bool { return len(s.admitted) == n }) {
		t.Fatalf("%d requests are in progress, want %d", len(s.admitted), n)
	}
}

func TestUploads(t *testing.T) {
	l, good := roomy, newSample(1, 20, 10)
	l.upload, l.pixels = 1000, 200
	s := start(t, l)
	s.send(t, nil).is(t, http.StatusBadRequest, "not a PNG")
	s.send(t, good.file[:len(good.file)/2]).is(t, http.StatusBadRequest, "cut short")
	s.send(t, newSample(1, 201, 1).file).is(t, http.StatusRequestEntityTooLarge, "more than 200 pixels")
	s.send(t, make([]byte, 1001)).is(t, http.StatusRequestEntityTooLarge, "more than 1000 bytes")
	ofUnknownLength := io.MultiReader(bytes.NewReader(make([]byte, 1001)))
	testenv.Must(post(t.Context(), s.Client(), s.URL, "", ofUnknownLength)).is(t, http.StatusRequestEntityTooLarge, "more than 1000 bytes")
	testenv.Check(t, s.send(t, good.file).matches(good))

	for _, withFile := range []bool{false, true} {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		testenv.Check(t, form.WriteField("note", "first"))
		if withFile {
			testenv.Must(testenv.Must(form.CreateFormFile("photo", "é.png")).Write(good.file))
		}
		testenv.Check(t, form.Close())
		if a := testenv.Must(post(t.Context(), s.Client(), s.URL, form.FormDataContentType(), &body)); withFile {
			testenv.Check(t, a.matches(good))
		} else {
			a.is(t, http.StatusBadRequest, "no file")
		}
	}
}

func TestOverload(t *testing.T) {
	l, good := roomy, newSample(1, 20, 10)
	l.requests = 2
	s := start(t, l)
	release, outcomes := s.occupy(t), make(chan error)
	impatient, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	for _, ctx := range []context.Context{impatient, t.Context()} {
		go func() {
			a, err := post(ctx, s.Client(), s.URL, "", bytes.NewReader(good.file))
			outcomes <- cmp.Or(err, a.matches(good))
		}()
	}
	s.awaitRequests(t, 2)
	a := s.send(t, make([]byte, l.upload))
	a.is(t, http.StatusServiceUnavailable, "full")
	testenv.Equal(t, a.header.Values("Retry-After"), []string{"1"})

	giveUp()
	testenv.Fails(t, <-outcomes, context.Canceled)
	s.awaitRequests(t, 1)
	release()
	testenv.Check(t, <-outcomes)
}

func TestHungDevices(t *testing.T) {
	l := roomy
	l.timeout = 30 * time.Millisecond
	s := start(t, l)
	s.occupy(t)
	s.send(t, newSample(1, 3, 3).file).is(t, http.StatusServiceUnavailable, "deadline")
}

func TestRunServesUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, 0, roomy, stdout)
		_ = stdout.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(<-ended)
	}
	url, good, client := strings.Fields(line)[2], newSample(1, 20, 10), &http.Client{Transport: new(http.Transport)}
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("got %q", line)
	}
	testenv.Check(t, testenv.Must(post(ctx, client, url, "", bytes.NewReader(good.file))).matches(good))
	stats, err := client.Get(url + "/stats")
	testenv.Check(t, err)
	defer stats.Body.Close()
	answer{status: stats.StatusCode, body: testenv.Must(io.ReadAll(stats.Body))}.is(t, http.StatusOK, ": 1 tasks in")
	stop()
	testenv.Check(t, <-ended)

	testenv.Fails(t, run(t.Context(), 0, limits{}, io.Discard), "positive")
	testenv.Fails(t, run(t.Context(), 70000, roomy, io.Discard), "70000")
}
