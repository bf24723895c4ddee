package api

import (
	"strings"

	"github.com/oklog/ulid/v2"
)

// The kinds of id. An id is its kind, an underscore and a ULID, so ids sort by age.
const (
	runKind          = "run"
	conversationKind = "conv"
	tokenKind        = "tok"
)

func newID(kind string) string { return kind + "_" + strings.ToLower(ulid.Make().String()) }

// isID keeps whatever a caller has typed out of queries and subjects.
func isID(kind, id string) bool {
	rest, ok := strings.CutPrefix(id, kind+"_")
	_, err := ulid.ParseStrict(rest)
	return ok && err == nil
}
