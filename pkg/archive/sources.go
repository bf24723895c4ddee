package archive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// checkSources traces each piece of evidence to the bytes that it came from, and counts the documents among those.
func (v *verifier) checkSources(s *run.State, limits []documents.Option) int {
	v.fault(checkList(s.Spec, v.Documents))
	altered := map[string]bool{}
	for _, digest := range slices.Sorted(maps.Keys(v.Contents)) {
		if altered[digest] = documents.Digest(v.Contents[digest]) != digest; altered[digest] {
			v.fault(fmt.Errorf("%s has been altered: it does not match its digest", nameOf(s, digest)))
		}
	}
	listed, extracted := map[version]bool{}, map[version]*extract{}
	for _, d := range v.Documents {
		listed[version{d.Path, d.Digest}] = true
	}
	for _, e := range s.Spec.Inheritance.GetEvidence() {
		listed[versionOf(e)] = true // a follow-up may have replaced it
	}
	for _, e := range s.Evidence {
		var err error
		from := versionOf(e)
		switch content, held := v.Contents[from.digest]; {
		case from == version{} && !fromDocument(e), altered[from.digest]:
		case !held:
			err = errors.New("the file does not hold what it came from")
		case !fromDocument(e):
			if !strings.Contains(string(content), e.Text) {
				err = errors.New("its text is not in the tool's result")
			}
		case !listed[from]:
			err = fmt.Errorf("%q is not a document of this run", from.path)
		default:
			if extracted[from] == nil {
				extracted[from] = newExtract(from.path, content, limits)
			}
			if err := extracted[from].holds(e); err != nil {
				v.differs(fmt.Errorf("the evidence %.20s differs from its document: %w", e.Ref, err))
			}
		}
		if err != nil {
			v.fault(fmt.Errorf("the evidence %.20s has been altered: %w", e.Ref, err))
		}
	}
	return len(extracted)
}

// version is one content of a document, or with no path a long tool result.
type version struct{ path, digest string }

func versionOf(e *pb.Evidence) version { return version{e.Source.GetPath(), e.Source.GetDigest()} }

func fromDocument(e *pb.Evidence) bool {
	kind := e.Source.GetKind()
	return kind == pb.SourceKind_SOURCE_KIND_DOCUMENT || kind == pb.SourceKind_SOURCE_KIND_SEARCH || e.Source.GetPath() != ""
}

func nameOf(s *run.State, digest string) string {
	for _, e := range s.Evidence {
		if v := versionOf(e); v.digest == digest && v.path != "" {
			return fmt.Sprintf("the document %q", v.path)
		} else if v.digest == digest {
			return fmt.Sprintf("the tool result behind %.20s", e.Ref)
		}
	}
	return fmt.Sprintf("the content %.70q", digest)
}

// checkList holds the list of documents against the digest that froze it.
func checkList(spec *pb.RunSubmitted, docs []*pb.Document) error {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(&pb.DocumentSet{Documents: docs})
	unread := slices.DeleteFunc(slices.Clone(docs), func(d *pb.Document) bool { return d.UnreadReason == "" })
	frozen := len(docs) == 0 && spec.DocumentsDigest == "" || documents.Digest(encoded) == spec.DocumentsDigest
	if err != nil || !frozen || !slices.EqualFunc(unread, spec.Unread, func(a, b *pb.Document) bool { return proto.Equal(a, b) }) {
		return errors.New("the list of documents has been altered: it is not the one that the run was given")
	}
	return nil
}

// extract is a document's text, or why it has none.
type extract struct {
	text, lead string
	// starts holds the offset of each line, and then the text's length.
	starts []int
	err    error
}

func newExtract(path string, content []byte, limits []documents.Option) *extract {
	x := &extract{starts: []int{0}}
	x.text, x.err = documents.Extract(path, content, limits...)
	for line := range strings.Lines(x.text) {
		x.starts = append(x.starts, x.starts[len(x.starts)-1]+len(line))
	}
	x.lead = evidence.Lead(x.text)
	return x
}

// holds says why a piece of evidence is not what it claims to be, or returns nil.
func (x *extract) holds(e *pb.Evidence) error {
	source := e.Source
	first, last := int(source.FirstLine), int(source.LastLine)
	switch {
	case x.err != nil:
		return fmt.Errorf("%q cannot be read: %w", source.Path, x.err)
	case source.Whole && strings.TrimSpace(e.Text) != strings.TrimSpace(x.text):
		return fmt.Errorf("its text is not the whole of %q", source.Path)
	case source.Lead != x.lead:
		return fmt.Errorf("%q does not start with the dates and versions that it names", source.Path)
	case e.Text == "":
		return nil
	case first < 1 || last >= len(x.starts) || last-first != strings.Count(e.Text[:len(e.Text)-1], "\n"),
		!strings.Contains(x.text[x.starts[first-1]:x.starts[last]], e.Text):
		return fmt.Errorf("its text is not at %s of %q", run.Lines(first, last), source.Path)
	}
	return nil
}
