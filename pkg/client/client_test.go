package client_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

// through is an HTTP client that lets a test see and change each exchange with the real server.
func through(s *testbed.Server, change func(*http.Request, *http.Response)) *client.Client {
	return client.New(connecthttp.NewTransport(doer(func(req *http.Request) (*http.Response, error) {
		res, err := http.DefaultClient.Do(req)
		if err == nil {
			change(req, res)
		}
		return res, err
	}), s.URL), testbed.Token)
}

type doer func(*http.Request) (*http.Response, error)

func (d doer) Do(req *http.Request) (*http.Response, error) { return d(req) }

func TestUpload(t *testing.T) {
	limits := node.DefaultLimits
	limits.DocumentBytes = 10 << 20
	s, dir := testbed.Start(t, node.Config{Limits: limits}), t.TempDir()
	part := strings.Repeat("sixteen bytes..\n", 4<<20/16)
	texts := map[string]string{
		"a.md": "Twins.", "b.md": "Twins.", "empty.txt": "", "image.png": "\x89PNG\x00\x00",
		"exact.log": part, "long.log": part + part + "one", "longer.log": part + part + "other", "over.log": strings.Repeat(part, 3),
	}
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var puts atomic.Int32
	c := through(s, func(req *http.Request, _ *http.Response) {
		if strings.HasSuffix(req.URL.Path, "/PutDocument") {
			puts.Add(1)
		}
		if req.ContentLength > 4<<20+1024 {
			t.Errorf("a call carries %d bytes", req.ContentLength)
		}
	})
	files, sent := testbed.Must(disk.Collect([]string{dir}, 1<<30, 100))(t), 0
	for _, d := range testbed.Must(c.Upload(t.Context(), files, func(n, _ int) { sent = n }))(t) {
		switch d.Path {
		case "over.log":
			if d.Digest != "" || !strings.Contains(d.UnreadReason, "max-document-bytes") {
				t.Errorf("the file over the limit is %v", d)
			}
		default:
			if d.Digest != documents.Digest([]byte(texts[d.Path])) || d.Path != "empty.txt" && (d.UnreadReason != "") != (d.Path == "image.png") {
				t.Errorf("a file came back as %v", d)
			}
		}
	}
	if sent != len(texts)-1 {
		t.Errorf("%d files were sent, of %d different ones", sent, len(texts)-1)
	}
	puts.Store(0)
	testbed.Must(c.Upload(t.Context(), slices.DeleteFunc(files, func(f disk.File) bool { return f.Path == "over.log" }), nil))(t)
	if puts.Load() != 0 {
		t.Errorf("%d calls sent what the server had", puts.Load())
	}
}

func TestWatchResumesWhereTheConnectionBroke(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", script.Good)
	r := s.Ask("How long?")
	// Each stream is cut a little later than the last: within a header, within an event, and between two.
	var cut int64
	c := through(s, func(req *http.Request, res *http.Response) {
		if !strings.HasSuffix(req.URL.Path, "/WatchRun") {
			return
		}
		cut += 97
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(res.Body, cut), res.Body}
	})
	next := int64(1)
	for item, err := range c.Watch(t.Context(), r.Id, 0, nil) {
		if err != nil || item.GetEvent().GetSeq() != next {
			t.Fatalf("in place of event %d came %v, %v", next, item, err)
		}
		next++
	}
	if next != r.Seq+1 || cut < 3*97 {
		t.Errorf("the watch ended before event %d of %d, after %d streams", next, r.Seq, cut/97)
	}
}

func TestWatchStopsAtARefusal(t *testing.T) {
	s := testbed.Start(t, node.Config{})
	var codes []connect.Code
	for _, err := range s.Watch(t.Context(), "run_none", 0, func(err error) { t.Errorf("%v was tried again", err) }) {
		codes = append(codes, connect.CodeOf(err))
	}
	if !slices.Equal(codes, []connect.Code{connect.CodeNotFound}) {
		t.Errorf("the watch gave %v", codes)
	}
}

func TestTextThatCannotBeEncodedIsNotTriedAgain(t *testing.T) {
	s := testbed.Start(t, node.Config{})
	_, err := client.Persist(t.Context(), func(err error) { t.Fatalf("%v was tried again", err) }, func() (*pb.SubmitRunResponse, error) {
		return s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "caf\xe9"})
	})
	if err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("the error is %v", err)
	}
}
