package api

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/projection"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
)

// paged is the request of a list.
type paged interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// listName opens a page token, so that one list refuses the tokens of another.
func listName(req paged) string {
	return strings.TrimSuffix(string(proto.MessageName(req).Name()), "Request") + " "
}

func pageOf(req paged) (projection.Page, error) {
	token, err := base64.RawURLEncoding.DecodeString(req.GetPageToken())
	after, ours := strings.CutPrefix(string(token), listName(req))
	if req.GetPageToken() != "" && (err != nil || !ours || !utf8.ValidString(after) || strings.ContainsRune(after, 0)) {
		return projection.Page{}, projection.ErrCursor
	}
	if req.GetPageSize() < 0 {
		return projection.Page{}, invalid("page_size is negative")
	}
	return projection.Page{Size: min(cmp.Or(int(req.GetPageSize()), defaultPageSize), maxPageSize), After: after}, nil
}

// pageFrom returns a page of a list that is held in memory and grows only at its end, and the token of the next. The
// first page starts at the index first.
func pageFrom[T proto.Message](req paged, items []T, first int64) (_ []T, next string, err error) {
	page, err := pageOf(req)
	if err != nil {
		return nil, "", err
	}
	if page.After != "" {
		if first, err = strconv.ParseInt(page.After, 10, 64); err != nil || first < 0 {
			return nil, "", projection.ErrCursor
		}
	}
	items = items[min(first, int64(len(items))):]
	for n, bytes := 0, 0; n < len(items); n++ {
		if n == page.Size || bytes >= projection.MaxPageBytes {
			return items[:n], pageToken(req, strconv.FormatInt(first+int64(n), 10)), nil
		}
		bytes += proto.Size(items[n])
	}
	return items, "", nil
}

// pageToken is empty for an empty cursor, which is how a list ends.
func pageToken(req paged, cursor string) string {
	if cursor == "" {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString([]byte(listName(req) + cursor))
}
