//go:build unix

package clients

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// want is what must come of a step.
type want struct {
	Error, Status, Question string
	Report, Documents       []string
	Unread                  map[string]string
	Writes                  *[]string
	Puts                    *int64
	Runs, Approvals         int
}

// verdict collects what is wrong with an outcome.
type verdict []string

func (v *verdict) check(holds bool, format string, args ...any) {
	if !holds {
		*v = append(*v, fmt.Sprintf(format, args...))
	}
}

func (s *stage) judge(step step, got outcome) (v verdict) {
	want := step.Want
	v.check((got.err == "") == (want.Error == "") && strings.Contains(got.err, want.Error), "the error is %q, want %q", got.err, want.Error)
	v.check(!strings.Contains(got.err, testproc.Token), "the error shows the token")
	if want.Status != "" {
		v.check(got.run.GetStatus().String() == "RUN_STATUS_"+want.Status, "the run is %v %v, want %s", got.run.GetStatus(), got.run.GetError(), want.Status)
		v.check(got.run.GetQuestion() == want.Question, "the question is %q", got.run.GetQuestion())
		v.check(len(got.run.GetApprovals()) == want.Approvals, "the approvals are %v", got.run.GetApprovals())
	}
	for _, text := range want.Report {
		v.check(strings.Contains(got.run.GetReport().GetMarkdown(), text), "the report lacks %q:\n%s", text, got.run.GetReport().GetMarkdown())
	}
	if want.Writes != nil {
		var writes []string
		for _, w := range s.tracker.Writes() {
			writes = append(writes, w.Arguments)
		}
		v.check(slices.Equal(writes, *want.Writes), "the tracker got %q", writes)
	}
	if want.Puts != nil {
		puts := s.proxy.puts.Swap(0)
		v.check(puts == *want.Puts, "%d calls of PutDocument, want %d", puts, *want.Puts)
	}
	if want.Runs > 0 {
		runs := testbed.Must(s.ListRuns(s.t.Context(), &pb.ListRunsRequest{}))(s.t).Runs
		v.check(len(runs) == want.Runs, "the server has %d runs", len(runs))
	}
	if step.Do == "watch" && got.err == "" {
		s.judgeWatch(&v, step, got)
	} else if step.Do == "upload" && got.err == "" {
		s.judgeUpload(&v, step, got.documents)
	}
	unread := 0
	for _, d := range slices.Concat(got.documents, got.run.GetUnread()) {
		if reason, wanted := want.Unread[d.Path]; d.UnreadReason != "" {
			v.check(wanted && strings.Contains(d.UnreadReason, reason) && !strings.Contains(d.UnreadReason, s.dir), "%s is unread: %s", d.Path, d.UnreadReason)
			unread++
		}
	}
	v.check(unread == len(want.Unread), "%d documents are unread, want %v", unread, want.Unread)
	return v
}

func (s *stage) judgeWatch(v *verdict, step step, got outcome) {
	var want []int64
	for _, e := range testbed.Remote(s.t, s.URL).Events(step.Run)[step.After:] {
		if want = append(want, e.Seq); e.Type == step.Until {
			break
		}
	}
	if step.Until == "delta" {
		v.check(got.deltas == 1, "%d deltas came", got.deltas)
		want = want[:min(len(want), len(got.events))]
	}
	v.check(slices.Equal(got.events, want), "the events are %v, want %v", got.events, want)
	if s.proxy != nil && s.proxy.lossy {
		v.check(s.proxy.streams.Load() > 4, "only %d streams were cut", s.proxy.streams.Load())
	}
}

func (s *stage) judgeUpload(v *verdict, step step, got []*pb.Document) {
	want := step.Want
	var paths, digests []string
	for _, d := range got {
		if paths = append(paths, d.Path); d.Digest != "" {
			digests = append(digests, d.Digest)
		}
		v.check(d.Digest != "" || d.UnreadReason != "", "%s has no digest and no reason", d.Path)
		if content, ok := s.files[path.Join(step.Paths[0], d.Path)]; ok && d.Digest != "" {
			v.check(d.Digest == documents.Digest(content), "%s has another file's digest", d.Path)
		}
	}
	among := func(list []string) func(string) bool {
		return func(p string) bool { return slices.Contains(list, p) }
	}
	v.check(slices.Equal(paths, want.Documents), "the documents are out of order, or have %q and lack %q",
		slices.DeleteFunc(slices.Clone(paths), among(want.Documents)), slices.DeleteFunc(slices.Clone(want.Documents), among(paths)))
	missing := testbed.Must(s.FindMissingDocuments(s.t.Context(), &pb.FindMissingDocumentsRequest{Digests: digests}))(s.t)
	v.check(len(missing.Digests) == 0, "the server lacks %v", missing.Digests)
}
