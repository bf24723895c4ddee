package api

import (
	"context"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	rpc "github.com/roundtable/roundtable/pkg/gen/roundtable/v1/roundtablev1connect"
	"github.com/roundtable/roundtable/pkg/team"
)

// tokenTTL is how long a replica trusts what it last read of a token.
const tokenTTL = time.Second

const (
	viewer    = pb.Role_ROLE_VIEWER
	submitter = pb.Role_ROLE_SUBMITTER
	approver  = pb.Role_ROLE_APPROVER
	admin     = pb.Role_ROLE_ADMIN
)

// needs gives the role that each method takes. Any role views, and an admin does everything. A method that is not
// listed is for admins.
var needs = map[string]pb.Role{
	rpc.RunServiceSubmitRunProcedure:        submitter,
	rpc.RunServiceGetRunProcedure:           viewer,
	rpc.RunServiceListRunsProcedure:         viewer,
	rpc.RunServiceWatchRunProcedure:         viewer,
	rpc.RunServiceListEventsProcedure:       viewer,
	rpc.RunServiceGetLedgerProcedure:        viewer,
	rpc.RunServiceGetEvidenceProcedure:      viewer,
	rpc.RunServiceAnswerRunProcedure:        submitter,
	rpc.RunServiceCancelRunProcedure:        submitter,
	rpc.RunServiceRetryRunProcedure:         submitter,
	rpc.RunServiceExportRunProcedure:        viewer,
	rpc.RunServiceDeleteRunProcedure:        admin,
	rpc.RunServiceListRunDocumentsProcedure: viewer,
	rpc.RunServiceGetStatsProcedure:         viewer,

	rpc.ApprovalServiceListApprovalsProcedure:         viewer,
	rpc.ApprovalServiceDecideApprovalProcedure:        approver,
	rpc.ConversationServiceListConversationsProcedure: viewer,
	rpc.ConversationServiceListMessagesProcedure:      viewer,
	rpc.DocumentServicePutDocumentProcedure:           submitter,
	rpc.DocumentServiceFindMissingDocumentsProcedure:  submitter,
	rpc.AdminServiceListTeamsProcedure:                viewer,
	rpc.AdminServiceGetCallerProcedure:                viewer,

	rpc.LearningServiceListSkillsProcedure: viewer,
	rpc.LearningServiceGetSkillProcedure:   viewer,
	rpc.LearningServiceGetPersonaProcedure: viewer,

	"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo":      viewer,
	"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": viewer,
}

// operator is who presents the token that the server was started with.
var operator = &pb.Token{Tenant: team.DefaultTenant, Name: "admin", Roles: []pb.Role{admin}}

type cachedToken struct {
	token *pb.Token
	read  time.Time
}

type callerKey struct{}

// caller returns the token that the call came with.
func caller(ctx context.Context) *pb.Token { return ctx.Value(callerKey{}).(*pb.Token) }

// authorize turns a call away before its body is read.
func (s *service) authorize(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		token, err := s.authenticate(ctx)
		if err != nil {
			return err
		}
		role, listed := needs[spec.Procedure]
		if !listed {
			role = admin
		}
		if role != viewer && !slices.Contains(token.Roles, role) && !slices.Contains(token.Roles, admin) {
			return connect.Errorf(connect.CodePermissionDenied, "this needs the %s role, which the token %q does not have",
				strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_")), token.Name)
		}
		return next(context.WithValue(ctx, callerKey{}, token), spec, stream)
	}
}

func (s *service) authenticate(ctx context.Context) (*pb.Token, error) {
	info, _ := connect.CallInfoForServerContext(ctx)
	scheme, secret, _ := strings.Cut(info.RequestHeader().Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, connect.NewError(connect.CodeUnauthenticated, `send a token as "Authorization: Bearer TOKEN"`)
	}
	hash := HashOf(secret)
	if subtle.ConstantTimeCompare([]byte(hash), []byte(HashOf(s.OperatorToken))) == 1 {
		return operator, nil
	}
	cached, ok := s.tokens.Get(hash)
	if !ok || time.Since(cached.read) > tokenTTL {
		ctx, cancel := bounded(ctx)
		defer cancel()
		read := time.Now()
		token, err := s.Journal.Projections().Token(ctx, hash)
		if err != nil {
			return nil, err
		}
		if cached = (cachedToken{token, read}); token != nil {
			s.tokens.Add(hash, cached)
		}
	}
	if cached.token == nil || cached.token.RevokedAt != nil {
		return nil, connect.NewError(connect.CodeUnauthenticated, "the token is not known here, or has been revoked")
	}
	return cached.token, nil
}

// HashOf is how a secret is stored.
func HashOf(secret string) string { return documents.Digest([]byte(secret)) }
