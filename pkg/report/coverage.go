package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// maxNamed is how many documents a line of the coverage names. Unread ones are all named.
const maxNamed = 20

// Coverage sorts a run's documents by how much of each some seat saw.
type Coverage struct {
	Whole, Part, Unopened []string
	Unread                []*pb.Document
}

// Cover works out the coverage from the run's evidence, and from what the tasks that a retry has kept had read.
func Cover(s *run.State, docs []*pb.Document) (c Coverage) {
	type version struct{ path, digest string }
	seen := map[version][]*pb.Source{}
	saw := func(source *pb.Source) {
		if source.GetPath() != "" {
			key := version{source.Path, source.Digest}
			seen[key] = append(seen[key], source)
		}
	}
	for _, e := range s.Evidence {
		saw(e.Source)
	}
	for _, t := range s.Tasks {
		for _, source := range t.Accepted.GetRead() {
			saw(source)
		}
	}
	for _, d := range docs {
		switch sources := seen[version{d.Path, d.Digest}]; {
		case d.UnreadReason != "":
			c.Unread = append(c.Unread, d)
		case len(sources) == 0:
			c.Unopened = append(c.Unopened, d.Path)
		case covers(sources, d.Lines):
			c.Whole = append(c.Whole, d.Path)
		default:
			c.Part = append(c.Part, d.Path)
		}
	}
	return c
}

// covers reports whether reads, taken together, leave out no line.
func covers(sources []*pb.Source, lines int32) bool {
	slices.SortFunc(sources, func(a, b *pb.Source) int { return cmp.Compare(a.FirstLine, b.FirstLine) })
	var through int32
	for _, source := range sources {
		if source.Whole {
			return true
		}
		if source.Kind == pb.SourceKind_SOURCE_KIND_DOCUMENT && !source.Cut && source.FirstLine <= through+1 {
			through = max(through, source.LastLine)
		}
	}
	return through >= lines
}

// Counts is the coverage in one line, or empty if there are no documents.
func (c Coverage) Counts() string {
	if len(c.Whole)+len(c.Part)+len(c.Unopened)+len(c.Unread) == 0 {
		return ""
	}
	return fmt.Sprintf("%d read whole, %d read in part, %d never opened, %d unreadable", len(c.Whole), len(c.Part), len(c.Unopened), len(c.Unread))
}

func (c Coverage) items() (items []string) {
	add := func(title string, paths []string) {
		if len(paths) == 0 {
			return
		}
		item := title + " (" + strconv.Itoa(len(paths)) + "): " + codes(paths[:min(len(paths), maxNamed)])
		if len(paths) > maxNamed {
			item += " and " + strconv.Itoa(len(paths)-maxNamed) + " more"
		}
		items = append(items, item)
	}
	add("Read whole", c.Whole)
	add("Read in part", c.Part)
	add("Never opened", c.Unopened)
	for _, d := range c.Unread {
		items = append(items, "**Unread:** "+code(d.Path)+": "+text(d.UnreadReason))
	}
	return items
}
