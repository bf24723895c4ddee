package report

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var (
	citationMark = regexp.MustCompile(`^\[(F\d+)\]`)
	webAddress   = regexp.MustCompile(`^(?i)https?://`)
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

// Split takes a report apart: the offline notice if any, the answer, and the Markdown of each section that code wrote
// after it, by title. It goes by position, so that no answer can pass for a section.
func Split(report *pb.Report) (notice, answer string, sections map[string]string) {
	if strings.HasPrefix(report.Markdown, offlineNotice) {
		notice = offlineNotice
	}
	sections = map[string]string{}
	for _, section := range strings.Split(report.Markdown[report.AnswerEnd:], "\n## ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		sections[title] = body
	}
	return notice, report.Markdown[report.AnswerStart:report.AnswerEnd], sections
}

var citeURLKey = parser.NewContextKey()

func parseInert(markdown []byte, citeURL string) ast.Node {
	context := parser.NewContext()
	context.Set(citeURLKey, citeURL)
	document := converter().Parser().Parse(source.NewReader(markdown), parser.WithContext(context))
	disarmLinks(document)
	return document
}

var converter = sync.OnceValue(inertMarkdown)

// inertMarkdown reads citations, and has no parser for HTML or for an address in angle brackets.
func inertMarkdown() goldmark.Markdown {
	var blocks, inlines []util.PrioritizedValue
	for _, p := range parser.DefaultBlockParsers() {
		if p.Value != parser.NewHTMLBlockParser() {
			blocks = append(blocks, p)
		}
	}
	for _, p := range append(parser.DefaultInlineParsers(), util.Prioritized(citationParser{}, 150)) {
		if !bytes.Contains(p.Value.(parser.InlineParser).Trigger(), []byte("<")) {
			inlines = append(inlines, p)
		}
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...))),
		// The policy allows no style attribute.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
	)
}

type citationParser struct{}

func (citationParser) Trigger() []byte { return []byte("[") }

func (citationParser) Parse(_ ast.Node, block source.Reader, context parser.Context) ast.Node {
	line, segment := block.PeekLine()
	mark := citationMark.FindSubmatch(line)
	if mark == nil {
		return nil
	}
	block.Advance(len(mark[0]))
	link := ast.NewLink()
	link.Destination = append([]byte(context.Get(citeURLKey).(string)), mark[1]...)
	link.SetAttributeString("class", "cite")
	link.AppendChild(link, ast.NewTextSegment(segment.WithStop(segment.Start+len(mark[0]))))
	return link
}

// disarmLinks leaves only the words of each image, and of each link that is no citation and leads to no web page.
func disarmLinks(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; {
		next := n.NextSibling()
		disarmLinks(n)
		link, isLink := n.(*ast.Link)
		if n.Kind() == ast.KindImage || isLink && link.Attributes() == nil && !webAddress.Match(link.Destination) {
			for n.HasChildren() {
				parent.InsertBefore(parent, n, n.FirstChild())
			}
			parent.RemoveChild(parent, n)
		}
		n = next
	}
}
