package documents

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// ErrBadRequest marks a mistake that the caller can mend. The message of an error that wraps it says how, in words
// meant for a model.
var ErrBadRequest = errors.New("bad request")

type requestError string

func (e requestError) Error() string { return string(e) }
func (e requestError) Unwrap() error { return ErrBadRequest }

func badRequest(format string, args ...any) error {
	return requestError(fmt.Sprintf(format, args...))
}

// Set is the frozen documents of a run. It is safe for concurrent use.
type Set struct {
	library        *Library
	tenant, digest string
	documents      []*pb.Document
	byPath         map[string]*pb.Document
}

// Passage is a piece of a document.
type Passage struct {
	// Text is an exact substring of what Extract returns for the document.
	Text string
	// Source belongs to the caller.
	Source *pb.Source
}

// Documents lists the set in its stored order, unread documents too. The result is shared: do not change it.
func (s *Set) Documents() []*pb.Document { return s.documents }

func (s *Set) weight() int {
	total := 256
	for _, d := range s.documents {
		total += 256 + len(d.Path) + len(d.UnreadReason)
	}
	return total
}

func (s *Set) key(d *pb.Document) key { return key{s.tenant, d.Digest, formatOf(d.Path)} }

// Readable reports whether d can be read and searched. One that has an unread reason too was read in part.
func Readable(d *pb.Document) bool { return d.Digest != "" && (d.UnreadReason == "" || d.Lines > 0) }

const (
	maxListed    = 5   // paths that an error names
	maxNameBytes = 100 // of a base name, when looking for the closest
)

// find returns the document that name means: the one with that path; or the only one whose path differs by case;
// or the only one whose path ends that way.
func (s *Set) find(name string) (*pb.Document, error) {
	if d, ok := s.byPath[name]; ok {
		return d, nil
	}
	if len(s.documents) == 0 {
		return nil, badRequest("this run has no documents")
	}
	want := loosePath(cutBytes(name, disk.MaxPathBytes))
	var same, ending []*pb.Document
	for _, d := range s.documents {
		if have := loosePath(d.Path); have == want {
			same = append(same, d)
		} else if strings.HasSuffix(have, want) {
			ending = append(ending, d)
		}
	}
	if len(same) == 0 {
		same = ending
	}
	switch len(same) {
	case 0:
		return nil, badRequest("there is no document %.200q; the closest is %q, and list_documents shows them all", name, s.closest(want))
	case 1:
		return same[0], nil
	}
	var paths []string
	for _, d := range same[:min(len(same), maxListed)] {
		paths = append(paths, d.Path)
	}
	return nil, badRequest("%.200q fits %d documents; give the full path, such as one of %q", name, len(same), paths)
}

// loosePath returns p clean, in lower case and with a leading slash.
func loosePath(p string) string {
	return path.Clean("/" + strings.ReplaceAll(strings.ToLower(norm.NFC.String(strings.TrimSpace(p))), `\`, "/"))
}

// closest returns the path whose base name is nearest to that of want. One that contains it beats any that does not.
func (s *Set) closest(want string) string {
	want = cutBytes(path.Base(want), maxNameBytes)
	stem := strings.TrimSuffix(want, path.Ext(want))
	best, least := "", 0
	for _, d := range s.documents {
		have := cutBytes(path.Base(loosePath(d.Path)), maxNameBytes)
		distance := levenshtein.ComputeDistance(want, have)
		if !strings.Contains(have, stem) {
			distance += maxNameBytes
		}
		if best == "" || distance < least {
			best, least = d.Path, distance
		}
	}
	return best
}
