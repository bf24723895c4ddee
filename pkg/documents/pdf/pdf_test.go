package pdf

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klippa-app/go-pdfium/requests"

	sample "github.com/roundtable/roundtable/pkg/documents/documentstest"
)

var (
	read = sample.Reader(Read)
	at   = sample.At

	prose = at(72, 700, "The contract ends in March un-") + at(72, 688, "less it is renewed by a non-") + at(72, 676, "EU party.") +
		at(72, 664, "It costs 10") + "BT /F 7 Tf 119 668 Td (3) Tj ET\n" + at(72, 630, "Notice is due first.") +
		at(320, 700, "The second column") + at(320, 688, "comes after it.")
	table = at(72, 700, "Item") + at(200, 700, "Ordered") + at(300, 700, "Delivered") +
		at(72, 686, "Steel pipe") + at(325, 686, "120") + at(72, 672, "Valve") + at(225, 672, "40") + at(330, 672, "38")
)

func TestPagesHaveParagraphsAndTables(t *testing.T) {
	text := read.Want(t, sample.PDF(prose, "", table), `
The contract ends in March unless it is renewed by a non-EU party. @page 1
It costs 10^3

Notice is due first.
The second column
comes after it.

| Item | Ordered | Delivered | @page 3
|---|---|---|
| Steel pipe | | 120 |
| Valve | 40 | 38 |
`)
	if text.Missing != "" {
		t.Errorf("a blank page is missing: %s", text.Missing)
	}
}

func TestAWrappedCellStaysInItsRow(t *testing.T) {
	wrapped := at(200, 700, "Work") + at(300, 700, "Cost") + at(72, 686, "Pump") + at(200, 686, "Clean") + at(300, 686, "7") +
		at(72, 672, "Pipe") + at(200, 672, "Cut and") + at(200, 660, "weld") + at(300, 672, "12") + at(72, 646, "Notes follow.")
	read.Want(t, sample.PDF(wrapped), `
| | Work | Cost | @page 1
|---|---|---|
| Pump | Clean | 7 |
| Pipe | Cut and weld | 12 |

Notes follow.
`)
}

func TestCommentsAndFieldsAreRead(t *testing.T) {
	read.Want(t, sample.PDFOf(sample.Page{Draws: at(72, 700, "Order"), Annotations: `null
		<< /Subtype /Text /Rect [0 0 9 9] /Contents (Check this.) >> << /Subtype /Link /Rect [0 0 9 9] /Contents (Go) >>
		<< /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /T (Amount) /V (450) >>`}), `
Order @page 1

Comment: Check this.

Amount: 450
`)
}

func TestScannedPagesAreNamed(t *testing.T) {
	stamped := sample.Scan + at(500, 20, "ACME-0002")
	text := read.Want(t, sample.PDF(at(72, 700, "Terms"), stamped, sample.Scan), `
Terms @page 1

ACME-0002 @page 2

[This page was not read: it is a scan or picture]

[This page was not read: it is a scan or picture] @page 3
`)
	if !strings.Contains(text.Missing, "without pages 2-3 (a scan or picture)") {
		t.Errorf("missing: %q", text.Missing)
	}
	recognised := strings.Repeat("A scan with its text. ", 7) + "End."
	if text := read.Want(t, sample.PDF(sample.Scan+at(9, 700, recognised)), recognised+" @page 1\n"); text.Missing != "" {
		t.Errorf("missing: %q", text.Missing)
	}
}

func TestUnread(t *testing.T) {
	read.WantUnread(t, sample.PDF(sample.Scan, sample.Scan+at(500, 20, "2"), ""), "it is a scan")
	read.WantUnread(t, sample.PDF(strings.Repeat("0 0 m 5 5 l 5 0 l f\n", 200)), "it is a scan")
	read.WantUnread(t, sample.PDF(at(72, 700, strings.Repeat(`7KH\004IHH\004\024\025`, 9))), "which letters")
	read.WantUnread(t, sample.EncryptedPDF(), "encrypted")
	read.WantUnread(t, sample.PDF(""), "holds no text")
	read.WantUnread(t, []byte("<html>Not found</html>"), "not a PDF")
	read.WantUnread(t, nil, "not a PDF")
}

func TestAStreamThatUnpacksWithoutEndIsRefused(t *testing.T) {
	packed := "\x78\x9c" + string(sample.Deflate("", 4000))
	read.WantUnread(t, sample.PDFOf(sample.Page{Draws: prose}, sample.Page{Draws: packed, Filter: "FlateDecode"}), "page 2 is damaged, or needs more memory")
	read.Want(t, sample.PDF(at(72, 700, "Next")), "Next @page 1\n")
}

func TestTheLimitSetsTheMemory(t *testing.T) {
	file := sample.PDFOf(sample.Page{Draws: prose}, sample.Page{Draws: "\x78\x9c" + string(sample.Deflate("", 80)), Filter: "FlateDecode"})
	read.WantUnread(t, file, "more memory than the limit of 64 MiB")
	if _, err := Read(t.Context(), file, 1<<30); err != nil {
		t.Error(err)
	}
}

func TestTheSandboxSeesNoFilesAndStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	instance, release, err := newInstance(ctx, memoryFor(sample.Limit))
	if err != nil {
		t.Fatal(err)
	}
	file, path := sample.PDF(prose), filepath.Join(t.TempDir(), "a.pdf")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := instance.OpenDocument(&requests.OpenDocument{FilePath: &path}); err == nil {
		t.Error("it opened a file by its path")
	}
	cancel()
	release()
	if _, err := instance.OpenDocument(&requests.OpenDocument{File: &file}); err == nil {
		t.Error("it still runs")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(prose)
	f.Add(table + sample.Scan)
	f.Fuzz(func(t *testing.T, draws string) { read.WantSound(t, sample.PDF(draws)) })
}
