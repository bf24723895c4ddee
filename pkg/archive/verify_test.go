package archive

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func sound(s Summary) bool {
	return s.RunID == "run_1" && s.Events == 27 && s.Facts == 2 && s.Quotes == 2 && s.Documents == 1
}

func TestVerifyTakesAnyLayout(t *testing.T) {
	file := exported(t)
	var compact, indented bytes.Buffer
	if json.Compact(&compact, file) != nil || json.Indent(&indented, file, "", "\t") != nil {
		t.Fatal("the export is not JSON")
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	for name, layout := range map[string][]byte{
		"as written": file, "compact": compact.Bytes(), "indented": indented.Bytes(), "UTF-16": utf16,
		"CRLF": bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")), "BOM": append([]byte("\ufeff"), file...),
	} {
		if got, err := Verify(layout); !sound(got) || len(got.Differences) > 0 || err != nil {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

// The file must never be written anew. If this fails, a change to the checks or to the report's wording has made
// exports that people hold look forged: raise run.Edition, and keep the words that the promises' checkers read.
func TestAnExportOfTheFirstFormatStillVerifies(t *testing.T) {
	file, err := os.ReadFile("testdata/export-1.json")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Verify(file); !sound(got) || err != nil {
		t.Errorf("%+v, %v", got, err)
	}
}

func decoded(t testing.TB, file []byte) *pb.Export {
	export, err := decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return export
}

// forged returns an export as a file, with event digests that fit its events.
func forged(export *pb.Export) []byte {
	export.EventDigests, _ = chain(export.Events)
	file, _ := protojson.Marshal(export)
	return file
}

func event(x *pb.Export, kind string) *pb.Event {
	return x.Events[slices.IndexFunc(x.Events, func(e *pb.Event) bool { return e.Type == kind })]
}

func checkFault(t *testing.T, file []byte, want string) {
	t.Helper()
	if got, err := Verify(file); err == nil || !strings.Contains(err.Error(), want) || got.RunID != "" {
		t.Errorf("got %+v, %v\nwant a fault with %q", got, err, want)
	}
}

func TestVerifyNamesWhatWasEdited(t *testing.T) {
	file := exported(t)
	for _, c := range []struct{ name, old, with, want, wantForged string }{
		{"a quote", `"outage lasted 108 minutes"`, `"outage lasted 180 minutes"`, "event 14 (delivery_submitted) has been altered", `the quote "outage lasted 180 minutes" of F1 is not at its place in E1`},
		{"a figure, everywhere but in the document", "108", "180", "event 6 (tool_finished) has been altered", `the evidence E1 differs from its document: its text is not at lines 3-4 of "notes.md"`},
		{"a claim", "went on for 108", "went on for 180", "event 14", "fails with figure_not_in_evidence"},
		{"a claim's words", "There is a ticket", "There is no ticket", "event 14", "is not what was checked"},
		{"the answer and its draft", "down for 108", "down for 180", "event 25 (report_drafted)", "the report's draft fails with figure_not_in_facts"},
		{"the sources", "(stated, not confirmed)", "(stated, confirmed)", "event 27 (run_completed)", "of the report reads"},
		{"the verdict", "QUALITY_WITH_GAPS", "QUALITY_ACCEPTED", "event 27", "P4 is broken at event 27"},
		{"a review", "DECISION_ACCEPT", "DECISION_REWORK", "event 16 (delivery_reviewed)", "P1 is broken at event 17"},
		{"an approval", "APPROVAL_STATUS_APPROVED", "APPROVAL_STATUS_DENIED", "event 7", "P5 is broken at event 8"},
		{"a long tool result", "OPS-7", "OPS-8", "event 9", "the evidence E2 has been altered: its text is not in the tool's result"},
		{"the list of documents", "other.md", "vital.md", "the list of documents has been altered", "the list of documents has been altered"},
	} {
		t.Run(c.name, func(t *testing.T) {
			edited := bytes.ReplaceAll(file, []byte(c.old), []byte(c.with))
			checkFault(t, edited, c.want)
			checkFault(t, forged(decoded(t, edited)), c.wantForged)
		})
	}
}

func TestVerifyNamesWhatWasForged(t *testing.T) {
	file, digest := exported(t), documents.Digest([]byte(notes))
	source := func(x *pb.Export) *pb.Source { return event(x, "tool_finished").GetToolFinished().Evidence[0].Source }
	for want, forge := range map[string]func(*pb.Export){
		`the document "notes.md" has been altered`:   func(x *pb.Export) { x.Contents[digest][0]++ },
		"the tool result behind E2 has been altered": func(x *pb.Export) { x.Contents[documents.Digest([]byte(longResult))][0]++ },
		"the file does not hold what it came from":   func(x *pb.Export) { delete(x.Contents, digest) },
		`"notes.md" is not a document of this run`: func(x *pb.Export) {
			other := []byte(notes + "More.")
			source(x).Digest, x.Contents[documents.Digest(other)] = documents.Digest(other), other
		},
		"its text is not at lines 2-3":      func(x *pb.Export) { source(x).FirstLine, source(x).LastLine = 2, 3 },
		"its text is not at lines 1-4":      func(x *pb.Export) { source(x).FirstLine = 1 },
		"its text is not the whole of":      func(x *pb.Export) { source(x).Whole = true },
		"does not start with the dates":     func(x *pb.Export) { source(x).Lead = "2024-01-01" },
		"differ from a replay of the log":   func(x *pb.Export) { x.Run.Usage.Cost = 0 },
		"report or error is not the log's":  func(x *pb.Export) { x.Run.Report.Markdown += "All is well." },
		"Markdown that only code may write": func(x *pb.Export) { event(x, "report_drafted").GetReportDrafted().Markdown += "\n\n## Actions" },
		"the log is cut short":              func(x *pb.Export) { x.Events = x.Events[:25] },
		"event 6 stands in its place":       func(x *pb.Export) { x.Events = slices.Delete(x.Events, 4, 5) },
	} {
		export := decoded(t, file)
		forge(export)
		checkFault(t, forged(export), want)
	}
}

func TestVerifyRefusesWhatIsNoExport(t *testing.T) {
	file := exported(t)
	short := decoded(t, file)
	short.EventDigests = short.EventDigests[:20]
	shortFile, _ := protojson.Marshal(short)
	checkFault(t, shortFile, "events have been added or removed")
	checkFault(t, nil, "not a Roundtable export")
	checkFault(t, []byte("{}"), "not a Roundtable export")
	checkFault(t, file[:len(file)/2], "or is damaged")
	checkFault(t, []byte(`{"novel": 1, "format": "roundtable-export/2"}`), `has the format "roundtable-export/2"`)
}

// Whatever field a forger leaves out, Verify returns. If it passes the file, that holds the same facts.
func TestVerifySurvivesTheLossOfAnyField(t *testing.T) {
	whole := decoded(t, exported(t))
	for n, cleared := 0, true; cleared; n++ {
		export, left := proto.CloneOf(whole), n
		cleared = false
		_ = protorange.Options{Stable: true}.Range(export.ProtoReflect(), func(p protopath.Values) error {
			if step := p.Index(-1).Step; step.Kind() == protopath.FieldAccessStep {
				if left--; left < 0 {
					p.Index(-2).Value.Message().Clear(step.FieldDescriptor())
					cleared = true
					return protorange.Terminate
				}
			}
			return nil
		}, nil)
		if got, err := Verify(forged(export)); err == nil && !sound(got) {
			t.Errorf("without field %d it passes as %+v", n, got)
		}
	}
}

// The input is tried as a file, and as the binary form of an export whose event digests have been made to fit.
func FuzzVerify(f *testing.F) {
	file := exported(f)
	binary, _ := proto.Marshal(decoded(f, file))
	f.Add(file)
	f.Add(binary)
	f.Fuzz(func(t *testing.T, input []byte) {
		if export := (&pb.Export{}); (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(input, export) == nil {
			input = forged(export)
		}
		if got, err := Verify(input); (err == nil) != (got.Events > 0) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
