package run

import (
	"cmp"
	"strconv"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// names words each value of an enum, given by its generated map.
func names[E ~int32](values map[int32]string, prefix string) map[E]string {
	worded := map[E]string{}
	for value, name := range values {
		worded[E(value)] = strings.ToLower(strings.TrimPrefix(name, prefix))
	}
	return worded
}

var (
	intentNames         = names[pb.Intent](pb.Intent_name, "INTENT_")
	kindNames           = names[pb.ClaimKind](pb.ClaimKind_name, "CLAIM_KIND_")
	factStatusNames     = names[pb.FactStatus](pb.FactStatus_name, "FACT_STATUS_")
	approvalStatusNames = names[pb.ApprovalStatus](pb.ApprovalStatus_name, "APPROVAL_STATUS_")
)

// IntentName is an intent as models and people write it.
func IntentName(intent pb.Intent) string { return intentNames[intent] }

// KindName is a claim's kind as models and people write it.
func KindName(kind pb.ClaimKind) string { return kindNames[kind] }

// FactStatusName is a fact's status as people write it.
func FactStatusName(status pb.FactStatus) string { return factStatusNames[status] }

// ApprovalStatusName is an approval's status as people write it.
func ApprovalStatusName(status pb.ApprovalStatus) string { return approvalStatusNames[status] }

// Named returns the value of an enum, given by its generated map and prefix, that a model's word stands for, or zero.
func Named[E ~int32](values map[string]int32, prefix, word string) E {
	return E(values[prefix+strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(word, "-", " ")), "_"))])
}

// ID returns a reference or fact id as a model may write it, such as "[e3]" or "3", in the form "E3".
func ID(letter, written string) string {
	number := strings.TrimPrefix(strings.ToUpper(strings.Trim(written, " \t\n[]")), letter)
	if n, err := strconv.ParseUint(number, 10, 31); err == nil {
		return letter + strconv.FormatUint(n, 10)
	}
	return written
}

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
