package evidence_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/shareddata"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// These tests run on PostHog's public post-mortems (MIT licence). The claims and
// the report are model-written.

const incidentRequest = "Review the incidents of 2025 and January 2026. Did any breach our 99.9% target?"

// postmortems returns the six reports as E1 to E6, an empty search as E7, and calculations from E8 on.
func postmortems(t testing.TB) shown {
	entries, err := os.ReadDir(shareddata.Path(t, "postmortems"))
	if err != nil {
		t.Fatal(err)
	}
	s := shown{"E0": {Text: incidentRequest}}
	add := func(e *pb.Evidence) { s["E"+strconv.Itoa(len(s))] = e }
	var texts []string
	for _, entry := range entries {
		data, err := os.ReadFile(shareddata.Path(t, "postmortems", entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
		add(&pb.Evidence{Text: string(data), Source: &pb.Source{
			Kind: pb.SourceKind_SOURCE_KIND_DOCUMENT, Path: entry.Name(), Whole: true, Lead: evidence.Lead(string(data)),
		}})
	}
	add(&pb.Evidence{Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_EMPTY_SEARCH, Arguments: `{"query":"SLA credits Q3"}`}})
	for _, expression := range []string{"103 minutes + 72 minutes + 123 minutes + 7 hours 9 minutes", "17:25 - 16:58", "90 / 305 * 100"} {
		result, err := evidence.Calculate(expression, texts)
		if err != nil {
			t.Fatal(err)
		}
		add(calculation(result))
	}
	return s
}

// incidentClaims pairs each correct claim with changes to its text that make it wrong.
var incidentClaims = []struct {
	claim     *pb.Claim
	mutations []string
}{
	{stated("The September 29, 2025 flags outage ran for 1h48m (4:58 PM–6:46 PM UTC).", "E1", "an outage lasting 1 hour and 48 minutes, from 16:58 to 18:46 UTC"),
		[]string{"1h48m", "48 hours", "6:46", "6:56", "29", "28", "2025", "2024"}},
	{stated("Roughly 78% of US evaluations returned 504s.", "E1", "approximately 78% of flag evaluation requests in the US region failed with HTTP 504 errors"),
		[]string{"78%", "87%", "504", "503"}},
	{stated("At 17:02 a deploy cut the DB timeout from 1 second to 300 ms.", "E1", "17:02 UTC - Unrelated deployment reduces database connection timeout from 1s to 300ms"),
		[]string{"300 ms", "300 seconds", "17:02", "17:20"}},
	{stated("Load testing is planned for Q4 2025–Q1 2026.", "E1", "Comprehensive load testing to validate connection pool behavior"),
		[]string{"Q1", "Q2"}},
	{stated("On 3 October, SDK v1.270.0 broke surveys for 305 teams on versions below 1.257.1, for about 5.4 hours.",
		"E2", "(version 1.270.0) caused widespread JavaScript exceptions for customers using SDK versions older than 1.257.1", "E2", "lasted 5 hours and 26 minutes, affecting 305 teams"),
		[]string{"305", "350", "1.257.1", "1.275.1", "5.4", "5.26"}},
	{stated("Detection took over 4 hours.", "E2", "Detection delay: 4 hours 14 minutes"), []string{"4 hours", "14 hours"}},
	{stated("There were 4 flags incidents between Oct 21 and 30; three had one root cause.",
		"E3", "Between October 21 and October 30, 2025, the PostHog Feature Flags service experienced four separate incidents"), []string{"4 flags", "5 flags", "30", "31"}},
	{stated("On October 24, ~97% of requests got HTTP 429.", "E3", "~97% of evaluation requests returning 429 (rate limit) errors worldwide"),
		[]string{"24", "28", "97%", "79%"}},
	{stated("The four October incidents add up to 727 minutes, or about 12 hours.", "E8", "7 hours 9 minutes = 12 hours 7 minutes"), []string{"727", "772", "12 hours", "14 hours"}},
	{stated("Ingestion was degraded from 16:02 on 11 November until 15:02 on the 14th, with delays of up to 48 hours.",
		"E4", "From November 11, 4:02 PM UTC to November 14, 3:02 PM UTC", "E4", "processing delays of events of up to 2 days"), []string{"16:02", "04:03", "48 hours", "72 hours"}},
	{stated("Values over 2 KB draw on a 32-bit space of about 4B OIDs.", "E4", "large column values (>2KB compressed)", "E4", "a finite 32-bit space (~4 billion values)"),
		[]string{"4B", "4M", "2 KB", "2 MB"}},
	{stated("posthog-node 4.18.1 was compromised at 04:11 UTC on 2025-11-24.", "E5", "At 4:11 AM UTC on November 24th, a number of our SDKs", "E5", "posthog-node 4.18.1, 5.13.3 and 5.11.3"),
		[]string{"4.18.1", "4.18.2", "04:11", "16:11"}},
	{stated("The rollback, 1.328.0, shipped on January 17, 2026 at 20:13.", "E6", "Jan 17, 8:13 PM | A new version (1.328.0) of the PostHog SDK was released, undoing all recent changes"),
		[]string{"20:13", "20:31", "2026", "2025"}},
	{stated("The incident was declared 27 minutes in.", "E9", "17:25 - 16:58 = 27 minutes"), []string{"27", "37"}},
	{stated("29.5% of the 305 teams were still billed.", "E10", "90 / 305 * 100 = 29.50819672"), []string{"29.5", "29.6"}},
	{stated("9月29日的故障持续了108分钟，约78%的请求失败。", "E1", "outage lasting 1 hour and 48 minutes", "E1", "78% of feature flag evaluation requests failed"),
		[]string{"108", "148", "29日", "19日"}},
	{stated("Сбой 3 октября 2025 года затронул 305 команд и длился 5 ч 26 мин.", "E2", "lasted 5 hours and 26 minutes, affecting 305 teams"), []string{"26", "36"}},
	{notFound("No report mentions Q3 SLA credits or the 99.9% target.", "E7", "", "E1", ""), []string{"99.9", "99.5"}},
}

func TestNaturalDeliveryPassesAndMutationsFail(t *testing.T) {
	s := postmortems(t)
	var claims []*pb.Claim
	for _, c := range incidentClaims {
		claims = append(claims, c.claim)
		for change := range slices.Chunk(c.mutations, 2) {
			wrong := proto.CloneOf(c.claim)
			wrong.Text = strings.Replace(wrong.Text, change[0], change[1], 1)
			if got := check(s, "", wrong); len(got) != 1 || got[0].Code != evidence.CodeFigureNotInEvidence {
				t.Errorf("%q: got %v", wrong.Text, got)
			}
		}
	}
	const conclusion = "Flags failed most: 1 hour 48 minutes in September 2025 and some 12 hours in October. The 99.9% target is never discussed."
	if got := check(s, conclusion, claims...); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

const incidentReport = `# Incident review: 6 post-mortems

**The reports do not say whether the 99.9% target was met** [F18]. Feature flags failed most often: for 108 minutes on
September 29 [F1] and for about 12.1 hours in October [F9], or 13 hours 55 minutes in all.

| Date | Incident | Duration | Impact |
|---|---|---|---|
| Sep 29, 2025 | Flags outage | 1 h 48 min | ~78% of US requests [F1, F2] |
| Oct 3, 2025 | Surveys SDK 1.270.0 | 5 h 26 min | 305 teams [F5] |
| Nov 11–14 | Ingestion delays | — | up to 2 days [F10] |

## What went wrong

1. A timeout fell from 1s to 300ms (F3).
2. Detection was slow: 4h14m for surveys [F6], and 27 minutes to declare the flags outage [F14].

## Recommendations

- Page someone within 5 minutes once errors pass 2%.`

func TestNaturalReportPassesAndMutationsFail(t *testing.T) {
	s := postmortems(t)
	var all []*pb.Fact
	for i, c := range incidentClaims {
		all = append(all, &pb.Fact{Id: "F" + strconv.Itoa(i+1), Text: c.claim.Text, Kind: c.claim.Kind, Evidence: c.claim.Evidence})
	}
	if got := evidence.Conflicts(all); len(got) > 0 {
		t.Errorf("conflicts: %v", got)
	}
	total, err := evidence.Calculate("1h48m + 727 minutes", []string{all[0].Text, all[8].Text})
	if err != nil {
		t.Fatal(err)
	}
	l, report := ledgerOf(incidentRequest, s, all, total), evidence.SealReport(incidentReport)
	if got := evidence.CheckReport(report, l); len(got) > 0 {
		t.Errorf("got %v", got)
	}
	for right, wrong := range map[string]string{
		"55 minutes": "50 minutes", " [F9]": "", "305 teams": "3,050 teams", "Oct 3": "Oct 13", "[F5]": "[F4]", "300ms": "300s", "[F14]": "[F14][F41]", "Recommendations": "Facts",
	} {
		draft := strings.Replace(report, right, wrong, 1)
		problems := evidence.CheckReport(draft, l)
		cleaned, removed := evidence.RemovePassages(draft, problems, l)
		if len(problems) != 1 || removed != 1 || len(evidence.CheckReport(cleaned, l)) > 0 {
			t.Errorf("%q for %q: got %v, and removed %d", wrong, right, problems, removed)
		}
	}
}

// TestEveryLineCanBeClaimed states each line of each report as a claim that quotes it.
func TestEveryLineCanBeClaimed(t *testing.T) {
	s := postmortems(t)
	for ref, e := range s {
		for line := range strings.Lines(e.Text) {
			if len(strings.Fields(line)) < 5 || e.GetSource().GetKind() != pb.SourceKind_SOURCE_KIND_DOCUMENT {
				continue
			}
			if got := check(s, line, stated(line, ref, line)); len(got) > 0 {
				t.Errorf("%s: got %v", ref, got)
			}
			if _, _, ok := evidence.FindQuote(e.Text, strings.ToUpper(strings.ReplaceAll(line, "**", ""))); !ok {
				t.Errorf("%s: %q is not found in capitals", ref, line)
			}
		}
	}
}
