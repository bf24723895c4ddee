// Package console is the web console. It is a client of the API like any other: each call carries the token of the
// person who signed in, so roles and tenants hold here without a rule of its own.
//
// Pages are rendered on the server. The script adds uploads, live updates and the side panel.
package console

import (
	"net/http"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/eventstore"
)

// Config is what the console works with.
type Config struct {
	API connect.Transport
	// OperatorToken is whom the sign-in link signs in. Sessions are sealed with a key made from it, so they hold on
	// every replica that has the same one.
	OperatorToken string
	// Hosts lists the names, besides localhost and IP addresses, under which the console answers without TLS.
	Hosts []string
	// DocumentBytes and Documents are the API's limits for a document and for a run. An upload stops there.
	DocumentBytes int64
	Documents     int
	// Store keeps which sessions have been signed out of, and nothing else of the console's.
	Store *eventstore.Store
}

// Console serves the pages.
type Console struct {
	http.Handler
	config   Config
	sessions sessions
	link     link
}

// New returns a console, to be served at the root of an address.
func New(config Config) *Console {
	c := &Console{config: config, sessions: sessions{newSealer(config.OperatorToken), config.Store}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /{$}":        askPage,
		"POST /documents": c.upload,
		"POST /folders":   c.sift,
		"POST /runs":      submit,

		"GET /conversations":      conversationsPage,
		"GET /conversations/{id}": conversationPage,

		"GET /runs":     runsPage,
		"GET /insights": insightsPage,

		"GET /runs/{id}":                withRun(runPage),
		"GET /runs/{id}/tasks":          withRun(boardPage),
		"GET /runs/{id}/ledger":         withRun(ledgerPage),
		"GET /runs/{id}/activity":       withRun(activityPage),
		"GET /runs/{id}/facts/{fact}":   withRun(factPage),
		"GET /runs/{id}/evidence/{ref}": evidencePage,
		"GET /runs/{id}/live":           c.live,
		"GET /runs/{id}/export/{file}":  download,

		"GET /runs/{id}/cancel":  confirmPage("cancel", "Cancel this run?"),
		"GET /runs/{id}/retry":   confirmPage("retry", "Try again"),
		"GET /runs/{id}/delete":  confirmPage("delete", "Delete this run?"),
		"POST /runs/{id}/answer": answer,
		"POST /runs/{id}/cancel": cancel,
		"POST /runs/{id}/retry":  retry,
		"POST /runs/{id}/delete": erase,

		"GET /approvals":  approvalsPage,
		"POST /approvals": decide,

		"GET /learning":                    skillsPage,
		"GET /learning/skills/{id}":        skillPage,
		"GET /learning/persona":            personaPage,
		"GET /learning/reviews":            reviewsPage,
		"POST /learning":                   switchLearning,
		"POST /learning/skills/{id}":       changeSkill,
		"POST /learning/persona":           updatePersona,
		"POST /learning/persona/decisions": decidePersona,
		"POST /learning/requeue":           requeue,
	} {
		mux.Handle(pattern, c.serve(c.signedIn(handle)))
	}
	mux.Handle("GET /signin", c.serve(c.followLink))
	mux.Handle("POST /signin", c.serve(c.signIn))
	mux.Handle("POST /signout", c.serve(c.signOut))
	mux.Handle("GET /static/{version}/{file}", c.serve(static))
	mux.Handle("/", c.serve(func(*visit) error { return refusal{http.StatusNotFound, "There is no page at this address."} }))
	c.Handler = mux
	return c
}
