// Package pdf reads the text of PDF files with PDFium, which runs as WebAssembly with no files and no network.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/roundtable/roundtable/pkg/documents/layout"
)

// ErrEngine is wrapped by errors that are this machine's fault, and not the file's.
var ErrEngine = errors.New("the PDF reader did not start")

const remedy = "run text recognition (OCR) on it"

// Read returns the pages in order, and the text of each in the order that the file draws it. Pages that are scans, or
// whose fonts do not say which letters they draw, are named in Missing. If there are no others, that is an error.
func Read(ctx context.Context, content []byte, limit layout.Limit) (layout.Text, error) {
	instance, release, err := newInstance(ctx, memoryFor(limit))
	if err != nil {
		return layout.Text{}, err
	}
	defer release()
	doc, err := instance.OpenDocument(&requests.OpenDocument{File: &content})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return layout.Text{}, errors.New("it is encrypted; save a copy without the password")
	} else if err != nil {
		return layout.Text{}, errors.New("it is damaged, or not a PDF; open it and save it again")
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return layout.Text{}, errors.New("its list of pages is damaged; open it and save it again")
	}

	out := layout.NewBuilder(limit)
	unread, read := map[fault][]int{}, 0
	for i := 0; i < count.PageCount && out.Err() == nil; i++ {
		out.At("page "+strconv.Itoa(i+1), 0)
		p := page{instance, requests.Page{ByIndex: &requests.PageByIndex{Document: doc.Document, Index: i}}}
		switch state, err := p.write(out); {
		case err != nil:
			return layout.Text{}, fmt.Errorf("page %d is damaged, or needs more memory than the limit of %s; "+
				"print the file to a new PDF, or raise max-unpacked-bytes", i+1, humanize.IBytes(memoryFor(limit)))
		case state == none:
			read++
		case state != blank:
			unread[state] = append(unread[state], i+1)
			out.Remark("This page was not read: it is " + string(state))
		}
	}
	var reasons []string
	for _, state := range []fault{scan, unmapped} {
		if pages := unread[state]; len(pages) > 0 {
			if reasons = append(reasons, pageList(pages)+" ("+string(state)+")"); read == 0 {
				return layout.Text{}, fmt.Errorf("it is %s; %s", state, remedy)
			}
		}
	}
	text, err := out.Text()
	if len(reasons) > 0 {
		text.Missing = fmt.Sprintf("read in part, without %s; %s", strings.Join(reasons, " and "), remedy)
	}
	return text, err
}

// page is one page of an open file.
type page struct {
	pdfium.Pdfium
	ref requests.Page
}

func (p page) write(out *layout.Builder) (fault, error) {
	chars, err := p.chars()
	if err != nil {
		return none, err
	}
	state, err := p.judge(chars)
	if err != nil {
		return none, err
	}
	if state != unmapped {
		writeLines(out, linesOf(chars))
	}
	return state, p.writeAnnotations(out)
}

// pageList words page numbers, such as "pages 2-4, 9". A long list is cut.
func pageList(pages []int) string {
	const maxRanges = 10
	if len(pages) == 1 {
		return "page " + strconv.Itoa(pages[0])
	}
	var ranges []string
	for len(pages) > 0 && len(ranges) < maxRanges {
		n := 1
		for n < len(pages) && pages[n] == pages[0]+n {
			n++
		}
		words := strconv.Itoa(pages[0])
		if n > 1 {
			words += "-" + strconv.Itoa(pages[n-1])
		}
		ranges, pages = append(ranges, words), pages[n:]
	}
	if len(pages) > 0 {
		ranges = append(ranges, "and "+strconv.Itoa(len(pages))+" more")
	}
	return "pages " + strings.Join(ranges, ", ")
}
