package chat

import (
	"errors"
	"io"
	"strings"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json"

	"github.com/roundtable/roundtable/pkg/model/wire"
)

// decoder reads a chunk member by member. A reply has a chunk for each token, and decoding those by reflection would
// be most of what a call costs. Wherever a value is expected, null stands for none.
type decoder struct {
	jx.Decoder
	// texts backs the byte slices that it returns, until the next chunk.
	texts []byte
}

func (d *decoder) decode(data []byte, c *chunk) error {
	d.ResetBytes(data)
	*c, d.texts = chunk{}, d.texts[:0]
	if err := c.read(d); err != nil {
		return err
	}
	if d.Next() != jx.Invalid || !errors.Is(d.Skip(), io.EOF) {
		return errors.New("more follows the JSON value")
	}
	return nil
}

func (d *decoder) null() bool { return d.Next() == jx.Null }

func (d *decoder) object(member func(name []byte) error) error {
	if d.null() {
		return d.Skip()
	}
	return d.ObjBytes(func(_ *jx.Decoder, name []byte) error { return member(name) })
}

func (d *decoder) list(item func() error) (present bool, err error) {
	if d.null() {
		return false, d.Skip()
	}
	return true, d.Arr(func(*jx.Decoder) error { return item() })
}

func (d *decoder) number(n *float64) (err error) {
	if d.null() {
		return d.Skip()
	}
	*n, err = d.Float64()
	return err
}

func (d *decoder) text() (text []byte, err error) {
	if d.null() {
		return nil, d.Skip()
	}
	start := len(d.texts)
	d.texts, err = d.StrAppend(d.texts)
	return d.texts[start:], err
}

func (d *decoder) string(s *string) error {
	text, err := d.text()
	*s = string(text)
	return err
}

// anyText reads a string, or the JSON of another value in its place, such as arguments sent as an object.
func (d *decoder) anyText() ([]byte, error) {
	if next := d.Next(); next == jx.String || next == jx.Null {
		return d.text()
	}
	return d.Raw()
}

// content reads a string, or the text parts of a list of parts, as Mistral sends them. Only null gives nil.
func (d *decoder) content() (text []byte, err error) {
	switch d.Next() {
	case jx.String, jx.Null:
		return d.text()
	case jx.Array:
		var parts []struct {
			Text string `json:"text"`
		}
		text, err = []byte{}, d.into(&parts)
		for _, part := range parts {
			text = append(text, part.Text...)
		}
		return text, err
	}
	return []byte{}, d.Skip()
}

// verbatim returns a value's JSON.
func (d *decoder) verbatim() (string, error) {
	if d.null() {
		return "", d.Skip()
	}
	raw, err := d.Raw()
	return strings.ToValidUTF8(string(raw), "\uFFFD"), err
}

// flag sets a flag if the value is other than null, "" or false.
func (d *decoder) flag(set *bool) error {
	var value any
	err := d.into(&value)
	*set = *set || wire.IsSet(value)
	return err
}

// into decodes a value that is rare by reflection.
func (d *decoder) into(target any) error {
	raw, err := d.Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, target, wire.Lenient)
}
