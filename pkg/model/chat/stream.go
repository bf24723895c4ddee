package chat

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/roundtable/roundtable/pkg/model/wire"
)

// scratch is the memory that reading one answer needs.
type scratch struct {
	lines   [8 << 10]byte
	event   [4 << 10]byte
	texts   [4 << 10]byte
	chunk   chunk
	decoder decoder
	body    ending
}

// ending notes whether a reader has come to its end.
type ending struct {
	io.Reader
	ended bool
}

func (e *ending) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	e.ended = err != nil
	return n, err
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// read takes in an answer: server-sent events, or one JSON document, whichever it starts as.
//
// It is more lenient than the standard for events, and than the decoders that follow it: llama.cpp reports failures
// in a field named "error", and some servers leave out the blank line after an event.
func (r *reply) read(body io.Reader, maxBytes int64) error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	// JSON's escapes can triple the size of text.
	maxEvent := 3*int(maxBytes) + len(s.lines)
	s.body, s.decoder.texts = ending{Reader: body}, s.texts[:0]
	lines := bufio.NewScanner(&s.body)
	lines.Buffer(s.lines[:], maxEvent)
	event := s.event[:0]
	dispatch := func() error {
		data := event
		event = event[:0]
		return r.take(data, &s.decoder, &s.chunk)
	}
	var plain, events, foreign bool
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		field, value, isField := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		var err error
		switch {
		case plain:
			event = append(event, line...)
		case len(line) == 0:
			err = dispatch()
		case line[0] == '{' || line[0] == '[':
			err = dispatch()
			plain, event = true, append(event, line...)
		case string(field) == "error":
			return wire.Reported(bytes.Clone(value))
		case string(field) == "data" && string(value) == "[DONE]":
			if err := dispatch(); err != nil {
				return err
			}
			r.done, r.unread = true, !s.body.ended
			return r.end(true)
		case string(field) == "data":
			if bytes.HasSuffix(event, []byte("}")) && bytes.HasPrefix(value, []byte("{")) {
				err = dispatch()
			}
			events, event = true, append(event, value...)
		case !isField && len(field) > len("data") || bytes.ContainsAny(field, " <"):
			foreign = true
		}
		if err != nil {
			return err
		}
		if len(event) > maxEvent {
			return wire.ErrTooLarge
		}
	}
	if err := lines.Err(); err != nil {
		return errors.Join(wire.ErrBrokenOff, err)
	}
	if err := dispatch(); err != nil {
		return err
	}
	if !events && (plain && !s.chunk.listed || !plain && foreign) {
		return wire.ErrForeign
	}
	return r.end(plain && !events)
}
