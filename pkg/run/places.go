package run

import (
	"cmp"
	"strconv"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Lines words a range of lines.
func Lines(first, last int) string { return numbered("line", first, last) }

func numbered(unit string, first, last int) string {
	if last <= first {
		return unit + " " + strconv.Itoa(first)
	}
	return unit + "s " + strconv.Itoa(first) + "-" + strconv.Itoa(last)
}

// Where words the place of some of a source's lines as a reader of its file would look for it: "page 3", "slide 2 to
// slide 4", "sheet Budget, rows 5-9", or else "lines 5-9".
func Where(source *pb.Source, first, last int) string {
	from, fromRow := placeOf(source, first)
	to, toRow := placeOf(source, max(first, last))
	inRows := func(name string, first, last int) string {
		if first == 0 {
			return name
		}
		return name + ", " + numbered("row", first, last)
	}
	switch from {
	case "":
		return Lines(first, last)
	case to:
		return inRows(from, cmp.Or(fromRow, toRow), toRow)
	}
	return inRows(from, fromRow, 0) + " to " + inRows(to, toRow, 0)
}

func placeOf(source *pb.Source, line int) (name string, row int) {
	for _, p := range source.GetPlaces() {
		if int(p.Line) > line {
			break
		}
		if name, row = p.Name, 0; p.Row > 0 {
			row = int(p.Row) + line - int(p.Line)
		}
	}
	return name, row
}

// SourceName says in a few words where evidence came from.
func SourceName(source *pb.Source) string {
	switch source.GetKind() {
	case pb.SourceKind_SOURCE_KIND_USER:
		return "the user"
	case pb.SourceKind_SOURCE_KIND_SEARCH, pb.SourceKind_SOURCE_KIND_DOCUMENT:
		if source.Whole {
			return source.Path + " (whole)"
		}
		return source.Path + ", " + Where(source, int(source.FirstLine), int(source.LastLine))
	}
	if source.GetParts() > 1 {
		return source.Tool + ", part " + strconv.Itoa(int(source.Part)) + " of " + strconv.Itoa(int(source.Parts))
	}
	return source.GetTool()
}
