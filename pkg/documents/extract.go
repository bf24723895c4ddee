package documents

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/roundtable/roundtable/pkg/documents/layout"
)

// Extract returns a file's text, or an error whose message says why the file is unread and what to do about it.
// The text is valid UTF-8 with \n line ends and no NUL. A text file keeps the lines that an editor shows; other formats
// come as Markdown. The text depends only on content and the extension of path: limits can refuse a file, but never
// change what it says.
func Extract(path string, content []byte, options ...Option) (string, error) {
	text, err := formatOf(path).extract(context.Background(), content, newLimits(options))
	return text.Body, err
}

// parsers holds a place for each file that is being parsed, which bounds their memory together.
var parsers = make(chan struct{}, max(runtime.GOMAXPROCS(0), 2))

var errTooSlow = errors.New("reading it takes too long")

// extract reads a file so that a parser's panic or hang costs that file alone. If ctx ends, so does the reading.
func (f *format) extract(ctx context.Context, content []byte, l Limits) (layout.Text, error) {
	if !f.parsed {
		return f.read(ctx, content, layout.Limit(l.UnpackedBytes))
	}
	select {
	case parsers <- struct{}{}:
		defer func() { <-parsers }()
	case <-ctx.Done():
		return layout.Text{}, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.ParseTime, fmt.Errorf("%w (the limit is %v); split it, or raise max-parse-time", errTooSlow, l.ParseTime))
	defer cancel()

	var (
		text layout.Text
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("it is damaged in a way that stopped the reader (%.100s); open it and save it again", layout.Clean(fmt.Sprint(cause)))
			}
		}()
		text, err = f.read(ctx, content, layout.Limit(l.UnpackedBytes))
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	// A reader that was stopped may take that for damage, or for the end of the file.
	if ctx.Err() != nil {
		return layout.Text{}, context.Cause(ctx)
	}
	if err != nil {
		return layout.Text{}, err
	}
	return text, nil
}
