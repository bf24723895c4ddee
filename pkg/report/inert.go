package report

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	citationMark = regexp.MustCompile(`^\[(F\d+)\]`)
	webAddress   = regexp.MustCompile(`^(?i)https?://`)
)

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
