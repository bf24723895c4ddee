package archive

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// judges is a digest of the code, without its comments, of the checks and of the report's Markdown.
const judges = "4bdbe5fb66e29028"

func TestTheEditionHasBeenConsidered(t *testing.T) {
	sum := sha256.New()
	for _, pattern := range []string{"../evidence/*.go", "../evidence/*/*.go", "../report/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") || slices.Contains([]string{"html.go", "fragment.go", "inert.go"}, filepath.Base(path)) {
				continue
			}
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var s scanner.Scanner
			s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
			for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
				fmt.Fprintln(sum, kind, text)
			}
		}
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != judges {
		t.Errorf("The checks or the report have changed. If any verdict or word can differ, raise run.Edition. Then set judges to %q.", got)
	}
}

// later verifies a file as a version with the next edition would.
func later(file []byte) (Summary, error) { return verify(file, run.Edition+1, nil) }

// inReport edits the report, in the log and in the run, and keeps its answer's place right.
func inReport(t *testing.T, file []byte, old, with string) []byte {
	x := decoded(t, file)
	r := event(x, "run_completed").GetRunCompleted().Report
	if !strings.Contains(r.Markdown, old) {
		t.Fatalf("%q is not in:\n%s", old, r.Markdown)
	}
	edit := strings.NewReplacer(old, with).Replace
	head, answer, tail := edit(r.Markdown[:r.AnswerStart]), edit(r.Markdown[r.AnswerStart:r.AnswerEnd]), edit(r.Markdown[r.AnswerEnd:])
	r.Markdown, r.AnswerStart, r.AnswerEnd = head+answer+tail, int32(len(head)), int32(len(head+answer))
	for i, reason := range r.Reasons {
		r.Reasons[i] = edit(reason)
	}
	x.Run.Report = r
	return forged(x)
}

func TestALaterEditionPassesOtherWordingAndListsIt(t *testing.T) {
	file := exported(t)
	if got, err := later(file); err != nil || len(got.Differences) > 0 {
		t.Errorf("with nothing changed: %+v, %v", got, err)
	}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{inReport(t, file, "gave no result", "came to nothing"), "line 1 of the report reads"},
		{inReport(t, file, "Asked for by", "Requested by"), "Requested by"},
		{inReport(t, file, "Never opened", "Not looked at"), "Not looked at"},
		// These stand for a figure that only the earlier checks let through, and for text extracted in another way.
		{forged(decoded(t, bytes.ReplaceAll(file, []byte("down for 108"), []byte("down for 180")))), "figure_not_in_facts"},
		{forged(decoded(t, bytes.ReplaceAll(file, []byte("About 78%"), []byte("about 78%")))), "the evidence E1"},
	} {
		checkFault(t, c.file, c.want)
		if got, err := later(c.file); err != nil || got.Facts != 2 || !strings.Contains(strings.Join(got.Differences, "\n"), c.want) {
			t.Errorf("got %+v, %v\nwant a pass that lists %q", got, err, c.want)
		}
	}
}

func TestALaterEditionStillFailsATamperedReport(t *testing.T) {
	file := exported(t)
	onlyShown := decoded(t, file)
	onlyShown.Run.Report.Markdown += "All is well."
	for want, tampered := range map[string][]byte{
		"neither the draft's nor a fact":      inReport(t, file, "down for 108", "down for 180"),
		`line "The service was not down`:      inReport(t, file, "was down", "was not down"),
		"cites F7":                            inReport(t, file, "[F2]", "[F7]"),
		"do not give F1 with its text":        inReport(t, file, "went on for 108", "went on for 18"),
		"do not give F1 with its text and do": inReport(t, file, "notes.md", "contract.md"),
		"do not say that F2 is not confirmed": inReport(t, file, "stated, not confirmed", "stated, confirmed"),
		"Gaps and risks leave out 02:vendor":  inReport(t, file, "Find the credit", "Nothing much"),
		"leaves out the unread document":      inReport(t, file, "scan.pdf", "none"),
		"Actions do not show the write":       inReport(t, file, "approved by owner", "approved"),
		"does not open with its verdict":      inReport(t, file, "Verdict: with gaps", "Verdict: accepted"),
		"report or error is not the log's":    forged(onlyShown),
	} {
		if got, err := later(tampered); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v\nwant a fault with %q", got, err, want)
		}
	}
}

func TestARunOfALaterEditionIsRefusedAsSuch(t *testing.T) {
	x := decoded(t, exported(t))
	x.Events[0].Body.(*pb.Event_RunSubmitted).RunSubmitted.Edition++
	checkFault(t, forged(x), "written by a newer version")
}
