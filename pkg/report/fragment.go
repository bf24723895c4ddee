package report

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Fragment returns Markdown as HTML that is as inert as that of HTML, for use inside a page. A citation is a link of
// the class "cite", with no brackets, to citeURL and the fact's id. Headings start at <h3>, below those of the page.
func Fragment(markdown, citeURL string) (string, error) {
	document := parseInert([]byte(markdown), citeURL)
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor returns no error
		if heading, ok := n.(*ast.Heading); ok && entering {
			heading.Level = min(max(heading.Level+1, 3), 6)
		} else if link, ok := n.(*ast.Link); ok && entering && link.Attributes() != nil {
			mark := &link.FirstChild().(*ast.Text).Segment
			mark.Start, mark.Stop = mark.Start+1, mark.Stop-1
		}
		return ast.WalkContinue, nil
	})
	var body strings.Builder
	err := converter().Renderer().Render(&body, []byte(markdown), document)
	return body.String(), err
}
