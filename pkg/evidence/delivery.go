package evidence

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/roundtable/roundtable/pkg/evidence/figure"
	"github.com/roundtable/roundtable/pkg/evidence/quote"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// UserRef is the reference of what the user wrote.
const UserRef = "E0"

// Rules are a team's thresholds for deliveries. Zero means zero.
type Rules struct{ MinChars, MinEvidence int }

// CheckDelivery checks a delivery's length, references, quotes and figures.
// shown returns the evidence with a reference, or nil if the task was not shown it.
//
// Every fault of a claim is attributed to that claim, so the claims without a
// failure pass when handed in alone. A blocked delivery gets only its digest.
func CheckDelivery(d *pb.Delivery, shown func(ref string) *pb.Evidence, rules Rules) *pb.DeliveryChecked {
	c := checker{delivery: d, rules: rules, sources: sources{lookUp: shown}, out: &pb.DeliveryChecked{Digest: digest(d)}}
	if d.GetBlocked() != "" {
		return c.out
	}
	c.checkLength()
	all := make([]*grounds, len(d.GetClaims()))
	for i, claim := range d.GetClaims() {
		all[i] = c.checkClaim(i+1, claim)
	}
	c.checkEvidenceCount(all)
	c.checkConclusion(all)
	return c.out
}

type checker struct {
	delivery  *pb.Delivery
	rules     Rules
	sources   sources
	out       *pb.DeliveryChecked
	hintBytes int         // spent of hintBudget
	request   *figure.Set // see userFigures
}

func (c *checker) fail(code string, claim int, format string, args ...any) *pb.Failure {
	f := &pb.Failure{Code: code, Claim: int32(claim), Detail: fmt.Sprintf(format, args...)}
	c.out.Failures = append(c.out.Failures, f)
	return f
}

func (c *checker) checkLength() {
	chars := utf8.RuneCountInString(strings.TrimSpace(c.delivery.GetConclusion()))
	for _, claim := range c.delivery.GetClaims() {
		chars += utf8.RuneCountInString(strings.TrimSpace(claim.GetText()))
	}
	if chars < c.rules.MinChars {
		c.fail(CodeTooShort, 0, "The conclusion and claims have %d characters together; write at least %d.", chars, c.rules.MinChars)
	}
}

func (c *checker) checkEvidenceCount(all []*grounds) {
	verified := map[*source]bool{}
	for _, g := range all {
		for _, p := range g.passages {
			verified[p.source] = true
		}
	}
	if len(verified) < c.rules.MinEvidence {
		c.fail(CodeTooLittleEvidence, 0, "The claims rest on %d verified pieces of evidence; cite at least %d, each with a verbatim quote.",
			len(verified), c.rules.MinEvidence)
	}
}

func (c *checker) checkClaim(n int, claim *pb.Claim) *grounds {
	g := &grounds{claim: claim, stated: figure.Scan(claim.GetText())}
	failures := len(c.out.Failures)
	for _, citation := range claim.GetEvidence() {
		span := c.checkCitation(n, citation, g)
		c.out.Spans = append(c.out.Spans, int32(span.Start), int32(span.End))
	}
	cited := len(claim.GetEvidence()) > 0
	switch {
	case strings.TrimSpace(claim.GetText()) == "":
		c.fail(CodeTooShort, n, "The claim has no text; say what the evidence shows, or leave the claim out.")
	case len(c.out.Failures) > failures || !cited && c.rules.MinEvidence <= 0:
	case g.notFound() && !g.searched():
		c.fail(CodeTooLittleEvidence, n, "A not_found claim must cite a search, a whole document, the list of documents "+
			"or a tool result that would have shown it; a part of a document proves nothing absent.")
	case !cited:
		c.fail(CodeTooLittleEvidence, n, "The claim cites no evidence; add a reference with a verbatim quote, or leave the claim out.")
	}
	if cited {
		c.checkFigures(n, g)
	}
	return g
}

// checkCitation adds a citation to the claim's grounds, and returns the span of its quote.
func (c *checker) checkCitation(n int, citation *pb.Citation, g *grounds) quote.Span {
	ref, quoted := citation.GetRef(), strings.TrimSpace(citation.GetQuote())
	src := c.sources.get(ref)
	switch {
	case src == nil:
		c.fail(CodeUnverifiedRef, n, "%q is not evidence that you were shown; cite the reference that stands just before the text. "+
			"A failed or denied call gives no evidence.", excerpt(ref))
	case g.notFound() && (quoted == "" || src.kind() == pb.SourceKind_SOURCE_KIND_EMPTY_SEARCH):
		if src.showsAbsence() {
			g.passages = append(g.passages, passage{source: src})
		}
	case src.kind() == pb.SourceKind_SOURCE_KIND_EMPTY_SEARCH:
		c.fail(CodeQuoteNotFound, n, "%s is a search that found nothing, so it cannot be quoted; cite it with no quote, in a claim of kind not_found.", ref)
	case quoted == "":
		c.fail(CodeQuoteNotFound, n, "%s is cited with no quote; copy the words that support the claim.", ref)
	default:
		switch span, outcome := src.quotes.Find(quoted); {
		case outcome != quote.Found:
			c.failQuote(n, citation, src, outcome)
		case src.onlyEchoes(span):
			c.fail(CodeQuoteNotFound, n, "The quote %q only repeats what you passed to the tool; quote what %s itself says.", excerpt(quoted), ref)
		default:
			g.passages = append(g.passages, passage{src, span})
			return span
		}
	}
	g.unverified = append(g.unverified, quoted)
	return quote.Span{}
}

// digest covers every field but the spans, each with its length, so that it
// does not depend on how a protobuf library encodes them.
func digest(d *pb.Delivery) string {
	buf := make([]byte, 0, 2048)
	add := func(text string) { buf = append(binary.AppendUvarint(buf, uint64(len(text))), text...) }
	add(d.GetConclusion())
	add(d.GetBlocked())
	for _, claim := range d.GetClaims() {
		add(claim.GetText())
		buf = append(buf, byte(max(claim.GetKind(), pb.ClaimKind_CLAIM_KIND_STATED)))
		buf = binary.AppendUvarint(buf, uint64(len(claim.GetEvidence())))
		for _, citation := range claim.GetEvidence() {
			add(citation.GetRef())
			add(citation.GetQuote())
		}
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:])
}
