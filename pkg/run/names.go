package run

import (
	"regexp"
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

// labelled matches an id that is followed by what a prompt shows beside it, such as its source.
var labelled = regexp.MustCompile(`^\[?([EF]\d+)[\],:] `)

// anyID finds references and fact ids in a text.
var anyID = regexp.MustCompile(`\b[EF]\d+\b`)

// ID returns a reference or fact id as a model may write it, such as "[e3]", "3" or "E3, plan.md, lines 5-8", in the
// form "E3". It leaves as it is a text that names several.
func ID(letter, written string) string {
	id := written
	if match := labelled.FindStringSubmatch(written); match != nil && !anyID.MatchString(written[len(match[0]):]) {
		id = match[1]
	}
	number := strings.TrimPrefix(strings.ToUpper(strings.Trim(id, " \t\n[]")), letter)
	if n, err := strconv.ParseUint(number, 10, 31); err == nil {
		return letter + strconv.FormatUint(n, 10)
	}
	return written
}
