package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/projection"
)

const maxNameBytes = 100

var tenantName = regexp.MustCompile(`^[a-z0-9_-]{1,63}$`)

// NewSecret returns the secret of a token.
func NewSecret() string { return "rt_" + strings.ToLower(rand.Text()+rand.Text()) }

// managed returns the tenant whose tokens a call is about.
func managed(ctx context.Context, tenant string) (string, error) {
	who := caller(ctx)
	switch tenant = cmp.Or(tenant, who.Tenant); {
	case !tenantName.MatchString(tenant):
		return "", invalid("a tenant's name is 1 to 63 lower-case letters, digits, hyphens and underscores")
	case tenant != who.Tenant && who != operator:
		return "", connect.NewError(connect.CodePermissionDenied, "only the operator's token manages the tokens of other tenants")
	}
	return tenant, nil
}

func (s *service) GetCaller(ctx context.Context, _ *pb.GetCallerRequest) (*pb.GetCallerResponse, error) {
	return &pb.GetCallerResponse{Token: caller(ctx)}, nil
}

func (s *service) CreateToken(ctx context.Context, req *pb.CreateTokenRequest) (*pb.CreateTokenResponse, error) {
	tenant, err := managed(ctx, req.Tenant)
	name, roles := strings.TrimSpace(req.Name), slices.Compact(slices.Sorted(slices.Values(req.Roles)))
	switch {
	case err != nil:
		return nil, err
	case name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl):
		return nil, invalid("a token needs a name: one line of at most %d bytes", maxNameBytes)
	case len(roles) == 0 || roles[0] < viewer || roles[len(roles)-1] > admin:
		return nil, invalid("a token needs one or more of the roles viewer, submitter, approver and admin")
	}
	res := &pb.CreateTokenResponse{
		Secret: NewSecret(),
		Token:  &pb.Token{Id: newID(tokenKind), Tenant: tenant, Name: name, Roles: roles, CreatedAt: timestamppb.Now()},
	}
	return res, s.putToken(ctx, 0, &pb.TokenRecord{Token: res.Token, Hash: HashOf(res.Secret)})
}

func (s *service) putToken(ctx context.Context, length int, record *pb.TokenRecord) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	defer s.tokens.Remove(record.Hash)
	return s.Journal.Store().Commit(ctx, eventstore.Commit{
		Appends: []eventstore.Append{journal.Tokens.Append(record.Token.Id, int64(length), record)},
		Rows:    []eventstore.Row{projection.TokenRow(record)},
	})
}

func (s *service) ListTokens(ctx context.Context, req *pb.ListTokensRequest) (*pb.ListTokensResponse, error) {
	tenant, err := managed(ctx, req.Tenant)
	if err != nil {
		return nil, err
	}
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	tokens, next, err := s.Journal.Projections().Tokens(ctx, tenant, page)
	return &pb.ListTokensResponse{Tokens: tokens, NextPageToken: pageToken(req, next)}, err
}

func (s *service) RevokeToken(ctx context.Context, req *pb.RevokeTokenRequest) (*pb.RevokeTokenResponse, error) {
	if req.TokenId == "" {
		return nil, invalid("token_id is required")
	}
	if !isID(tokenKind, req.TokenId) {
		return nil, notFound("token", req.TokenId)
	}
	return retried(func() (*pb.RevokeTokenResponse, error) {
		records, err := journal.Tokens.Read(ctx, s.Journal.Store(), req.TokenId)
		if err != nil {
			return nil, err
		}
		if len(records) == 0 {
			return nil, notFound("token", req.TokenId)
		}
		record := records[len(records)-1]
		if _, err := managed(ctx, record.Token.Tenant); err != nil {
			return nil, notFound("token", req.TokenId)
		}
		if record.Token.RevokedAt == nil {
			record.Token.RevokedAt = timestamppb.Now()
			err = s.putToken(ctx, len(records), record)
		}
		return &pb.RevokeTokenResponse{Token: record.Token}, err
	})
}
