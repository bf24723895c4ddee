package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const htmlStyle = `
:root { color-scheme: light dark; --page: #fdfdfc; --ink: #1d2127; --soft: #5b6470; --line: #d9dde3; --tint: #f1f3f5; --link: #0b5cad; --mark: #fff0b3; }
@media (prefers-color-scheme: dark) {
  :root { --page: #15181c; --ink: #e2e5e9; --soft: #9aa4b0; --line: #353c45; --tint: #20252b; --link: #7db7f5; --mark: #4d4216; }
}
body { max-width: 48rem; margin: 0 auto; padding: 2.5rem 1.25rem 5rem; background: var(--page); color: var(--ink); font: 1rem/1.6 system-ui, sans-serif; overflow-wrap: anywhere; }
header { border-bottom: 1px solid var(--line); margin-bottom: 1.5rem; }
header h1 { font-size: 1.5rem; line-height: 1.3; margin: 0; white-space: pre-line; }
header p, blockquote, .sources ul { color: var(--soft); font-size: .9rem; }
h1, h2 { font-size: 1.2rem; margin: 2rem 0 .5rem; }
h3 { font-size: 1.05rem; }
a { color: var(--link); }
a.cite { font-size: .8em; text-decoration: none; white-space: nowrap; }
blockquote { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--line); }
code, pre { font: .9em ui-monospace, monospace; background: var(--tint); border-radius: 4px; padding: .1em .3em; }
pre { padding: .75rem; overflow-x: auto; }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
th, td { border: 1px solid var(--line); padding: .35rem .7rem; }
th { background: var(--tint); word-break: keep-all; }
.verdict { padding: .7rem 1rem; border-left: 4px solid #c98a00; background: var(--tint); }
.QUALITY_ACCEPTED .verdict { border-color: #2e9e5b; }
.QUALITY_WITH_GAPS .verdict { border-color: #d64545; }
.sources, .sources ul { list-style: none; padding: 0; }
.sources > li { padding: .6rem .75rem; border-top: 1px solid var(--line); scroll-margin: 30vh; }
.sources > li:target { background: var(--tint); box-shadow: inset 4px 0 var(--link); }
.sources ul strong { background: var(--mark); color: var(--ink); font-weight: inherit; }
`

const htmlPage = `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%[1]s'; base-uri 'none'; form-action 'none'">
<meta name="referrer" content="no-referrer">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[3]s</title>
<style>%[2]s</style>
</head>
<body>
<header>
<h1 dir="auto">%[3]s</h1>
<p>%[4]s</p>
</header>
<main class="%[5]s">
%[6]s</main>
</body>
</html>
`

var sourceLine = regexp.MustCompile(`^\*\*(F\d+)\*\*`)

// HTML returns a completed run's report as one page that loads and runs nothing. Each citation links to its source.
// HTML in the report shows as text, an image as its description, and only links to web pages can be followed.
func HTML(r *pb.Run) ([]byte, error) {
	markdown := []byte(r.Report.GetMarkdown())
	document := parseInert(markdown, "#")
	labelBlocks(document, markdown, r.Report)
	var body bytes.Buffer
	if err := converter().Renderer().Render(&body, markdown, document); err != nil {
		return nil, err
	}
	styleSum := sha256.Sum256([]byte(htmlStyle))
	byline := fmt.Sprintf("Roundtable · team %s · %s · %s", r.Team, r.EndedAt.AsTime().Format("2 January 2006, 15:04 UTC"), r.Id)
	return fmt.Appendf(nil, htmlPage, base64.StdEncoding.EncodeToString(styleSum[:]), htmlStyle,
		html.EscapeString(r.Request), html.EscapeString(byline), r.Report.GetQuality(), &body), nil
}

// labelBlocks marks the verdict and the sources. It goes by position, so that no answer can pass for either.
func labelBlocks(document ast.Node, markdown []byte, report *pb.Report) {
	for n := document.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() == ast.KindParagraph && n.Lines().At(0).Start < int(report.GetAnswerStart()) {
			n.SetAttributeString("class", "verdict")
		}
	}
	list := document.LastChild()
	if list == nil || list.Kind() != ast.KindList {
		return
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if !item.HasChildren() || item.FirstChild().Lines().Len() == 0 {
			continue
		}
		line := item.FirstChild().Lines().At(0)
		if id := sourceLine.Find(line.Value(markdown)); id != nil && line.Start >= int(report.GetAnswerEnd()) {
			item.SetAttributeString("id", strings.Trim(string(id), "*"))
			list.SetAttributeString("class", "sources")
		}
	}
}
