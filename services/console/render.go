package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"strconv"
	"sync"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// maxCounted is the most waiting approvals that the navigation counts.
const maxCounted = 9

//go:embed templates static
var files embed.FS

// templates has one template for each page, and the parts that they share.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
})

var doneNotes = map[string]string{
	"approved":  "Approved.",
	"denied":    "Denied. Nothing was run.",
	"answered":  "Your answer was sent.",
	"cancelled": "The run was cancelled.",
	"deleted":   "The run was deleted.",
	"outlived":  "The run was deleted. Its retries and follow-ups keep their own copy of what they took from it.",
	"saved":     "Saved.",
}

// page is what a template gets.
type page struct {
	// name is the template's, and status is 200 if zero.
	name   string
	status int

	Title string
	// Section is the path of the entry in the navigation that the page belongs to.
	Section string
	// Polls makes the page refresh itself every few seconds, and Live at each event of a stream as well.
	Polls bool
	Live  string
	Page  any

	// show sets the rest.
	Me      person
	Waiting string
	Done    string
}

func (v *visit) show(p page) error {
	p.Me, p.Done = v.me, doneNotes[v.query("done")]
	if v.me.Token != nil {
		// A page is worth showing without the count.
		waiting, _ := v.ListApprovals(v.ctx, &pb.ListApprovalsRequest{PageSize: maxCounted})
		if n := len(waiting.GetApprovals()); waiting.GetNextPageToken() != "" {
			p.Waiting = strconv.Itoa(n) + "+"
		} else if n > 0 {
			p.Waiting = strconv.Itoa(n)
		}
	}
	var body bytes.Buffer
	for _, name := range []string{"top", p.name, "bottom"} {
		if err := templates().ExecuteTemplate(&body, name, p); err != nil {
			return err
		}
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = body.WriteTo(v.w) // nobody is left to tell
	return nil
}

// staticVersion is in the address of each static file, so that browsers may keep them for good.
var staticVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "static/*") // embedded files are always there
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func static(v *visit) error {
	if v.r.PathValue("version") == staticVersion() {
		v.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(v.w, v.r, files, "static/"+v.r.PathValue("file"))
	return nil
}
