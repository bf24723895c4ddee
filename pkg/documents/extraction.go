package documents

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/roundtable/roundtable/pkg/documents/layout"
	"github.com/roundtable/roundtable/pkg/documents/pdf"
)

// textVersion is part of the name of each cached text and index. Raise it with any change to what Extract returns.
const textVersion = "t1"

// summary is what Describe needs, small enough to outlast the text in memory.
type summary struct {
	Size  int64
	Lines int32
	// Unread says why the file has no text or, if it has lines, what is missing from them.
	Unread string
}

func (s summary) weight() int { return 256 + len(s.Unread) }

// extraction is a file as read. It has a text unless it is wholly unread.
type extraction struct {
	summary
	text *text
}

func (e extraction) weight() int {
	if e.text == nil {
		return e.summary.weight()
	}
	return e.text.weight()
}

// On disk an extraction is a line of JSON with its head, another with its places, and then its text. The file is not
// synced, so the head has a checksum of the rest.
type head struct {
	summary
	Limit    int64
	Checksum uint32
}

func (l *Library) textFile(k key) string {
	return l.file(k.tenant, k.digest, textVersion+"-"+k.format.name+".text")
}

// summarise returns a file's summary from the cache folder, or else extracts it.
func (l *Library) summarise(ctx context.Context, k key) (summary, error) {
	h, _, err := l.loadText(k, false)
	if err == nil {
		return h.summary, nil
	}
	s, _, err := l.extractBlob(ctx, k)
	return s, err
}

// extract returns a file's text from the cache folder, or else from Blobs. It keeps nothing in memory.
func (l *Library) extract(ctx context.Context, k key) (extraction, error) {
	h, content, err := l.loadText(k, true)
	if err != nil {
		if h.summary, content, err = l.extractBlob(ctx, k); err != nil {
			return extraction{}, err
		}
	}
	e := extraction{summary: h.summary}
	if e.Unread == "" || e.Lines > 0 {
		e.text = newText(content, k.format.shape)
	}
	return e, nil
}

func (l *Library) extractBlob(ctx context.Context, k key) (s summary, content layout.Text, err error) {
	if !IsDigest(k.digest) {
		return s, content, fmt.Errorf("%.80q is not a digest", k.digest)
	}
	var unread error
	// A cache that cannot be written costs time alone.
	if partial, cannot := createPartial(l.textFile(k)); cannot == nil {
		defer func() {
			failed := err
			if errors.Is(unread, errTooSlow) {
				failed = unread // the machine may only have been busy
			} else if err == nil {
				failed = saveText(partial, head{summary: s, Limit: l.limits.UnpackedBytes}, content)
			}
			_ = complete(partial, failed)
		}()
	}
	blob, err := l.blobs.Blob(ctx, k.tenant, k.digest)
	if err != nil {
		return s, content, err
	}
	content, unread = k.format.extract(ctx, blob, l.limits)
	s = summary{Size: int64(len(blob)), Lines: int32(countLines(content.Body)), Unread: content.Missing}
	switch {
	case unread == nil:
	case ctx.Err() != nil, errors.Is(unread, pdf.ErrEngine):
		err = unread
	default:
		s.Unread = unread.Error()
	}
	return s, content, err
}

func countLines(body string) int {
	if body == "" {
		return 0
	}
	return strings.Count(body[:len(body)-1], "\n") + 1
}

func saveText(w io.Writer, h head, content layout.Text) error {
	places, err := json.Marshal(content.Places)
	if err != nil {
		return err
	}
	rest := append(append(places, '\n'), content.Body...)
	h.Checksum = crc32.ChecksumIEEE(rest)
	if err := json.NewEncoder(w).Encode(h); err != nil {
		return err
	}
	_, err = w.Write(rest)
	return err
}

var errStale = errors.New("the cached text is damaged or out of date")

// loadText reads the head of a cached file and, if whole, its text.
func (l *Library) loadText(k key, whole bool) (h head, content layout.Text, err error) {
	if !IsDigest(k.digest) {
		return h, content, errStale
	}
	f, err := os.Open(l.textFile(k))
	if err != nil {
		return h, content, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return h, content, err
	}
	markUsed(f.Name(), info)
	r := bufio.NewReaderSize(f, 512)
	if line, err := r.ReadBytes('\n'); err != nil || json.Unmarshal(line, &h) != nil || h.Limit != l.limits.UnpackedBytes {
		return h, content, errStale
	}
	if !whole {
		return h, content, nil
	}
	var rest strings.Builder
	rest.Grow(int(info.Size()))
	checksum := crc32.NewIEEE()
	if _, err := io.Copy(io.MultiWriter(&rest, checksum), r); err != nil || checksum.Sum32() != h.Checksum {
		return h, content, errStale
	}
	places, body, _ := strings.Cut(rest.String(), "\n")
	content.Body = body
	return h, content, json.Unmarshal([]byte(places), &content.Places)
}
