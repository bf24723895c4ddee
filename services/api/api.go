// Package api is the service that clients call: the Connect API. It decides who may do what, hands commands to the
// rules, and reads the projections. RPC codes exist only here.
package api

import (
	"compress/gzip"
	"context"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectgzip"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/grpcreflect/v2"
	"connectrpc.com/otelconnect"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/roundtable/roundtable/pkg/gen/roundtable/v1/roundtablev1connect"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/telemetry"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/worker"
)

const (
	// maxCallBytes takes 4 MiB of a document as JSON, where it grows by a third, and the longest list of documents.
	maxCallBytes = 8 << 20
	// storeTimeout is how long a call waits for the store before it is unavailable.
	storeTimeout = 20 * time.Second
	// maxCached bounds each of the caches of tokens and of document sets.
	maxCached = 4096
)

// Config is what the API works with.
type Config struct {
	Journal *journal.Journal
	Shelf   tools.Shelf
	Frozen  *worker.Teams
	// Teams holds the teams on offer, and DefaultTeam names the one that a run gets if it names none.
	Teams       []*team.Team
	DefaultTeam string
	// OperatorToken is the secret of an admin of the default tenant, who also manages other tenants' tokens.
	OperatorToken string
	Limits        Limits
	// Erased clears this process's caches of what a delete has removed.
	Erased func(context.Context) error
}

type service struct {
	Config
	// stopping ends when the server wants its waiting calls to leave.
	stopping context.Context
	tokens   *lru.Cache[string, cachedToken]
	// storedSets holds the document sets that are believed to be in the store, as TENANT/DIGEST.
	storedSets *lru.Cache[string, struct{}]
	quotas     quotas
}

// New returns the API for any transport. When stopping ends, calls that wait or watch end as unavailable.
func New(stopping context.Context, config Config) (*connect.Server, error) {
	s := &service{Config: config, stopping: stopping}
	s.tokens, _ = lru.New[string, cachedToken](maxCached) // fails only for a size below one
	s.storedSets, _ = lru.New[string, struct{}](maxCached)
	interceptors := []connect.ServerInterceptor{translateErrors, s.authorize, boundReads}
	if telemetry.Enabled() {
		traced, err := otelconnect.NewServerInterceptor(otelconnect.WithTrustRemote())
		if err != nil {
			return nil, err
		}
		interceptors = append([]connect.ServerInterceptor{traced}, interceptors...)
	}
	server := connect.NewServer(interceptors...)
	roundtablev1connect.RegisterRunServiceHandler(server, s)
	roundtablev1connect.RegisterApprovalServiceHandler(server, s)
	roundtablev1connect.RegisterConversationServiceHandler(server, s)
	roundtablev1connect.RegisterDocumentServiceHandler(server, s)
	roundtablev1connect.RegisterAdminServiceHandler(server, s)
	roundtablev1connect.RegisterLearningServiceHandler(server, s)
	grpcreflect.Register(server)
	return server, nil
}

// Mount serves the API over Connect, gRPC and gRPC-Web.
func Mount(mux *http.ServeMux, server *connect.Server) {
	// At its default level, gzip would be most of the time of a large answer.
	connecthttp.Mount(mux, server, connecthttp.WithReadMaxBytes(maxCallBytes), connecthttp.WithCompressMinBytes(32<<10),
		connecthttp.WithCompressors(connectgzip.New(connectgzip.WithLevel(gzip.BestSpeed))))
}
