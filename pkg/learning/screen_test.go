package learning

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTheScreenFindsWhatBelongsToOneCase(t *testing.T) {
	for _, c := range []struct {
		request, lesson string
		found           []string
	}{
		{"Why did Globex lose orders?", "Ask what Globex lost.", []string{"Globex"}},
		{"Why did Globex lose orders?", "globex-checklist", []string{"globex"}},
		{"Globex lost orders. Why?", "Start with Globex.", []string{"Globex"}},
		{"Summarise INC-4711.", "See INC-4711 first.", []string{"INC-4711"}},
		{"Was it 4.2M orders, or 78%?", "Expect 78% or 4.2M.", []string{"78", "2M"}},
		{"Read billing.xlsx again.", "Open billing.xlsx, e.g. first.", []string{"billing.xlsx"}},
		{"the board will fire the finance chief before the merger closes", "Note: the board will fire the finance chief before long.", []string{"the board will fire the finance chief before"}},
		{"请说明结账服务中断了多长时间以及造成中断的原因", "记住：结账服务中断了多长时间以及造成中断", []string{"结账服务中断了多长时间以及造成中断"}},
		{"订单损失4200万", "损失是4200万", []string{"4200"}},
		{"Почему у Яндекса был сбой?", "Спросите у Яндекса.", []string{"Яндекса"}},
		{"Why?", "Mail ops@example.com, or see https://example.com/x or 10.0.0.7", []string{"ops@example.com", "https://example.com/x", "10.0.0.7"}},
		{"Why?", "Use password: hunter2 now.", []string{"password: hunter2"}},
		{"Why?", "Send sk-abcdefghijklmnopqrstuvwx now.", []string{"sk-abcdefghijklmnopqrstuvwx"}},
		{"Why?", "Send 9f8e7d6c5b4a39281706f5e4 now.", []string{"9f8e7d6c5b4a39281706f5e4"}},

		{"Check the 3 PDF files. Quote E1 in UTC.", "1. Check each PDF with read_document.\n2. Quote E1, in UTC, 3 times.", nil},
		{"Write a Summary of the summary.", "End with a summary.", nil},
		{"Why?", "Keep it under 200 words, and never quote a token: describe it.", nil},
		{"Wie lange war der Ausfall, und was ist die Ursache?", "Nenne die Ursache und prüfe das Zitat zum Ausfall.", nil},
	} {
		if found := NewScreen(Batch{{Request: c.request}}).Find(c.lesson); !slices.Equal(found, c.found) {
			t.Errorf("%q after %q: got %q, want %q", c.lesson, c.request, found, c.found)
		}
	}
}

func TestAReviewersAdviceMayBeCopiedButNotItsFacts(t *testing.T) {
	const advice = "give the time zone with every time that a claim states"
	screen := NewScreen(Batch{{Tasks: []Task{{Reviews: []Verdict{{Reason: "It misses what Initech said.", Requirements: []string{advice}}}}}}})
	if got, want := screen.Redact("Always "+advice+",\nas\x1b Initech does."), "Always "+advice+", as […] does."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("Why did Globex lose 4.2M orders in billing.xlsx?", "Globex lost 4.2M; see a@b.co 订单")
	f.Add("", strings.Repeat("é", 3000))
	f.Fuzz(func(t *testing.T, request, text string) {
		redacted := NewScreen(Batch{{Request: request}}).Redact(text)
		if len(redacted) > maxReasonBytes+len("…") || strings.Contains(redacted, "\n") || utf8.ValidString(text) && !utf8.ValidString(redacted) {
			t.Errorf("%q is not one short line", redacted)
		}
	})
}
