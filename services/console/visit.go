package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/client"
)

type handler func(*visit) error

// visit is one request, with a client of the API that acts as the person who made it.
type visit struct {
	*client.Client
	me  person
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
}

func (v *visit) id() string               { return v.r.PathValue("id") }
func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }

// field is a value of the posted form, with the line ends that were typed: browsers send each as CR LF.
func (v *visit) field(name string) string {
	return strings.ReplaceAll(v.r.PostForm.Get(name), "\r\n", "\n")
}

// number is a whole number from the form or the query, or zero.
func (v *visit) number(name string) int32 {
	n, _ := strconv.ParseInt(v.r.Form.Get(name), 10, 32)
	return int32(n)
}

// idempotencyKey is the same when one form is sent twice unchanged. Each such form has a random field.
func (v *visit) idempotencyKey() string {
	if v.field("once") == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(v.r.URL.Path + "?" + v.r.PostForm.Encode()))
	return hex.EncodeToString(sum[:])
}

// byScript reports whether the page's script made the request, and so wants a message or an address and not a page.
func (v *visit) byScript() bool { return v.r.Header.Get("X-Requested-With") != "" }

// goTo sends the browser to one of the console's pages. done, if not empty, names the note of doneNotes to show there.
func (v *visit) goTo(address, done string) error {
	to := local(address)
	query := to.Query()
	if query.Del("done"); done != "" {
		query.Set("done", done)
	}
	to.RawQuery = query.Encode()
	v.w.Header().Set("Location", to.String())
	if v.byScript() {
		v.w.WriteHeader(http.StatusNoContent)
	} else {
		v.w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// goBack returns to the page that the form was on.
func (v *visit) goBack(done string) error { return v.goTo(v.r.Referer(), done) }

// local keeps the path and query of an address, so that it cannot lead to another site.
func local(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || u.Path == "/signin" {
		return &url.URL{Path: "/"}
	}
	return &url.URL{Path: "/" + strings.TrimLeft(u.Path, `/\`), RawQuery: u.RawQuery}
}

// pager holds the addresses of a list's first and next page, where this is not the first or the last.
type pager struct{ First, Next string }

func (v *visit) pager(nextToken string) (p pager) {
	query := v.r.URL.Query()
	if query.Del("done"); query.Get("page") != "" {
		query.Del("page")
		p.First = "?" + query.Encode()
	}
	if query.Set("page", nextToken); nextToken != "" {
		p.Next = "?" + query.Encode()
	}
	return p
}

// refusal is an error of the console's own that is meant for the visitor.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func unreadable(err error) error {
	return refusal{http.StatusBadRequest, "The request cannot be read: " + err.Error() + "."}
}

var statuses = map[connect.Code]int{
	connect.CodeInvalidArgument:    http.StatusBadRequest,
	connect.CodeOutOfRange:         http.StatusBadRequest,
	connect.CodeUnauthenticated:    http.StatusUnauthorized,
	connect.CodePermissionDenied:   http.StatusForbidden,
	connect.CodeNotFound:           http.StatusNotFound,
	connect.CodeAlreadyExists:      http.StatusConflict,
	connect.CodeFailedPrecondition: http.StatusConflict,
	connect.CodeAborted:            http.StatusConflict,
	connect.CodeResourceExhausted:  http.StatusTooManyRequests,
	connect.CodeUnavailable:        http.StatusServiceUnavailable,
}

var errorTitles = map[int]string{
	http.StatusForbidden:          "Not allowed",
	http.StatusNotFound:           "Not found",
	http.StatusServiceUnavailable: "Not available just now",
}

func (v *visit) fail(err error) {
	shown, ok := errors.AsType[refusal](err)
	if coded, fromAPI := errors.AsType[*connect.Error](err); fromAPI {
		shown = refusal{cmp.Or(statuses[coded.Code()], http.StatusInternalServerError), sentence(coded.Message())}
	} else if !ok && v.ctx.Err() == nil {
		slog.Error("a page failed", "path", v.r.URL.Path, "error", err)
		shown = refusal{http.StatusInternalServerError, "Something went wrong here. The server's log has the details."}
	}
	p := page{name: "error", Title: cmp.Or(errorTitles[shown.status], "That did not work"), Page: shown.message, status: shown.status}
	if shown.status == http.StatusUnauthorized {
		p.name, p.Title, v.me = "signin", "Sign in", person{}
	}
	if v.ctx.Err() == nil && (v.byScript() || v.show(p) != nil) {
		http.Error(v.w, shown.message, shown.status)
	}
}

// everyPage reads a paged list to its end.
func everyPage[T any](read func(token string) (items []T, next string, err error)) (all []T, err error) {
	for token := ""; ; {
		var items []T
		if items, token, err = read(token); err != nil || token == "" {
			return append(all, items...), err
		}
		all = append(all, items...)
	}
}
