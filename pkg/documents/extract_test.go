package documents

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const cleanText = "# Café 事故\n\nОшибка 𝄞 at 16:58\n"

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, s string) string {
	return must(unicode.UTF16(order, bom).NewEncoder().String(s))
}

func TestExtractReadsSavedFormsLikeTheCleanFile(t *testing.T) {
	crlf := strings.ReplaceAll(cleanText, "\n", "\r\n")
	for name, content := range map[string]string{
		"clean":    cleanText,
		"BOM":      "\ufeff" + cleanText,
		"CRLF":     crlf,
		"CR":       strings.ReplaceAll(cleanText, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM, cleanText),
	} {
		if got, err := Extract("a.md", []byte(content)); err != nil || got != cleanText {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, content := range []string{"", "x", "a real \ufffd stays"} {
		if got, err := Extract("Makefile", []byte(content)); err != nil || got != content {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestExtractSaysWhyAFileIsUnread(t *testing.T) {
	for _, c := range []struct{ path, content, reason string }{
		{"a.txt", must(charmap.Windows1252.NewEncoder().String("ok\r\ncafé\r\n")), "line 2 does not decode"},
		{"a.txt", "\ufeffcut \xe4\xba", "save the file as UTF-8"},
		{"a.txt", "\xff\xfea\x00\x00\xd8b\x00", "does not decode"}, // half of a surrogate pair
		{"a.txt", "\xff\xfea\x00b", "does not decode"},
		{"a.txt", utf16(unicode.LittleEndian, unicode.IgnoreBOM, "no mark"), "save it as UTF-8"},
		{"a.bin", "\x89PNG\r\n\x1a\n\x00\x00", "binary"},
		{"A.PDF", "%PDF-1.4", "damaged"},
		{"a.xls", "\xd0\xcf", "save it as XLSX"},
		{"a.rtf", `{\rtf1 x}`, "save it as DOCX"},
		{"a.jpg", "", "OCR"},
		{"a.tar.gz", "", "unpack it"},
	} {
		if got, err := Extract(c.path, []byte(c.content)); err == nil || got != "" || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s %q: got %q, %v; want %q", c.path, c.content, got, err, c.reason)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{cleanText, "\xff\xfea\x00\r\x00", "\xef\xbb\xbf\r\r\n", "\xfe\xff\xd8"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		text, err := Extract("a.txt", content)
		if err == nil && (!utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00")) {
			t.Fatalf("unclean text %q", text)
		}
	})
}

func TestDigest(t *testing.T) {
	if got := Digest([]byte("abc")); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Error(got)
	}
}
