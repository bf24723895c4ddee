package documents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/roundtable/roundtable/internal/shareddata"
	sample "github.com/roundtable/roundtable/pkg/documents/documentstest"
	"github.com/roundtable/roundtable/pkg/documents/layout"
)

// The files are from microsoft/markitdown (MIT) and py-pdf/sample-files (CC BY-SA 4.0).
func TestPublicSamples(t *testing.T) {
	for name, want := range map[string]string{
		"test.docx":                       "314b0a30-5b04-470b-b9f7-eed2c2bec74a",
		"test.xlsx":                       "| 13 | 14 | 15 | affc7dad-52dc-4b98-9b5d-51e65d8a8ad0 |",
		"test.pptx":                       "1b92870d-e3b5-4e65-8153-919f4ff45592",
		"test_blog.html":                  "## Experiment Setup\n",
		"pdflatex-4-pages.pdf":            "“Huardest gefburn”",
		"multicolumn.pdf":                 "consectetuer adipiscing elit. Ut purus elit, vestibulum ut, placerat\nac, adipiscing",
		"imagemagick-images.pdf":          "unread: it is a scan",
		"libreoffice-writer-password.pdf": "unread: it is encrypted",

		"SPARSE-2024-INV-1234_borderless_table.pdf": "| | B-07 | | 289 | -23 | |",
	} {
		got, err := Extract(name, must(os.ReadFile(shareddata.Path(t, "documents", name))))
		if err != nil {
			got = "unread: " + err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %.300q", name, want, got)
		}
	}
}

func TestPassagesAndReadsKnowTheirPlaceAndHeader(t *testing.T) {
	rows := []string{"Stock", "", "Part|Count"}
	for i := range 300 {
		rows = append(rows, fmt.Sprintf("Bolt %d. Of steel|%d", i, i))
	}
	rows = append(rows, "", "Walrus|7")
	files := map[string]string{
		"a.pdf":  string(sample.PDF(sample.At(72, 700, "One"), sample.At(72, 700, "Walrus"), sample.At(72, 700, "Three"))),
		"a.pptx": string(sample.Slides(sample.Shape("title", "One"), sample.Shape("", "Walrus")).Zip()),
		"a.xlsx": string(sample.Sheet("Q1", sample.Rows(rows...)).Zip()),
		"a.csv":  strings.ReplaceAll(strings.Join(rows, "\r\n"), "|", ";"),
		"a.json": `{"note": "seal\nWalrus"}`,
	}
	want := map[string]string{
		"a.pdf": "page 2 0 []", "a.pptx": `slide 2 0 ["Slide 2"]`, "a.json": "[]",
		"a.xlsx": `sheet Q1 305 ["Q1" "Columns: | Part | Count |"]`, "a.csv": `["Columns: Part;Count"]`,
	}
	set := newSet(t, files)
	found := must(set.Search(t.Context(), "walrus", 10))
	if len(found) != len(want) {
		t.Fatalf("found %v", found)
	}
	for _, hit := range found {
		last := int(hit.Source.LastLine)
		read, _, err := set.Read(t.Context(), hit.Source.Path, Position{Line: last}, last, 1000)
		if err != nil || len(read.Source.Places) > 1 {
			t.Fatalf("read %v, %v", read, err)
		}
		for _, p := range []Passage{hit, read} {
			got := fmt.Sprintf("%q", p.Source.Headings)
			if places := p.Source.Places; len(places) > 0 {
				got = fmt.Sprint(places[len(places)-1].Name, " ", places[len(places)-1].Row, " ", got)
			}
			if got != want[p.Source.Path] || !strings.Contains(p.Text, "Walrus") {
				t.Errorf("%s: %q is at %s", p.Source.Path, p.Text, got)
			}
		}
	}
	for _, hit := range must(set.Search(t.Context(), "steel", 100)) {
		if strings.HasPrefix(hit.Text, "Of steel") {
			t.Errorf("%s: a row was cut: %.40q", hit.Source.Path, hit.Text)
		}
	}
}

func TestAPartlyScannedFileIsSearchedButNeverWhole(t *testing.T) {
	set := newSet(t, map[string]string{"a.pdf": string(sample.PDF(sample.At(72, 700, "Walrus"), sample.Scan))})
	read, _, err := set.Read(t.Context(), "a.pdf", Position{}, 0, 1000)
	if d := set.Documents()[0]; !strings.Contains(d.UnreadReason, "without page 2") || !Readable(d) {
		t.Errorf("described as %v", d)
	}
	if err != nil || read.Source.Whole || !slices.Equal(foundIn(t, set, "walrus"), []string{"a.pdf"}) {
		t.Errorf("read %v, %v", read, err)
	}
}

func TestAParserThatPanicsOrHangsCostsOneFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		released := make(chan struct{})
		defer close(released)
		for reason, fault := range map[string]func(){"stopped the reader (boom)": func() { panic("boom") }, "takes too long": func() { <-released }} {
			f := &format{parsed: true, read: func(context.Context, []byte, layout.Limit) (layout.Text, error) {
				fault()
				return layout.Text{Body: "late"}, nil
			}}
			for range cap(parsers) + 1 {
				if _, err := f.extract(t.Context(), nil, newLimits(nil)); err == nil || !strings.Contains(err.Error(), reason) {
					t.Errorf("got %v, want %q", err, reason)
				}
			}
		}
	})
}

func TestCachedTextsServeANewProcess(t *testing.T) {
	blobs, dir := newStore(), t.TempDir()
	slides := blobs.put("acme", sample.Slides(sample.Shape("", "Walrus")).Zip())
	list := blobs.putSet("acme", map[string]string{"a.pptx": string(blobs.blobs[key{tenant: "acme", digest: slides}])})
	use := func(when string, wantFetches int) {
		t.Helper()
		l, before := openLibrary(t, dir, blobs), blobs.reads[slides]
		d, set := must(l.Describe(t.Context(), "acme", "a.pptx", slides)), must(l.Set(t.Context(), "acme", list))
		read, _, err := set.Read(t.Context(), "a.pptx", Position{}, 0, 100)
		if err != nil || d.Lines != 3 || read.Text != "# Slide 1\n\nWalrus\n" || read.Source.Places[0].Name != "slide 1" || len(foundIn(t, set, "walrus")) != 1 {
			t.Errorf("%s: got %v, %v, %v", when, d, read, err)
		}
		if n := blobs.reads[slides] - before; n != wantFetches {
			t.Errorf("%s: %d fetches", when, n)
		}
	}
	use("at first", 1)
	use("again", 0)
	file := openLibrary(t, dir, blobs).textFile(key{"acme", slides, formatOf("a.pptx")})
	whole := string(must(os.ReadFile(file)))
	for name, damaged := range map[string]string{"empty": "", "cut": whole[:len(whole)-3], "altered": strings.Replace(whole, "Walrus", "Narwal", 1)} {
		if err := os.WriteFile(file, []byte(damaged), 0o600); err != nil {
			t.Fatal(err)
		}
		use(name, 1)
	}
}

func TestOnlyAFilesOwnFaultsAreCached(t *testing.T) {
	blobs, dir := newStore(), t.TempDir()
	digest := blobs.put("acme", sample.Word(sample.Paragraph("Walrus")).ZipPadded(sample.Body, 2))
	reason := func(options ...Option) string {
		l := must(OpenLibrary(dir, blobs, options...))
		defer l.Close()
		return must(l.Describe(t.Context(), "acme", "a.docx", digest)).UnreadReason
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := openLibrary(t, dir, blobs).Describe(ended, "acme", "a.docx", digest); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if got := reason(func(l *Limits) { l.ParseTime = 0 }); !strings.Contains(got, "too long") || len(cached(t, dir)) != 0 {
		t.Errorf("with no time: %q, and %d files", got, len(cached(t, dir)))
	}
	if got := reason(WithLimits(Limits{UnpackedBytes: 1 << 20})); !strings.Contains(got, "limit of 1.0 MiB") {
		t.Errorf("with a low limit: %q", got)
	}
	if got := reason(); got != "" {
		t.Errorf("with the default: %q", got)
	}
}
