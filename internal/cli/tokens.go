package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const tenantHelp = "the tenant's `NAME` (default: the caller's); only the operator may name another"

func (a *app) tokensCommand() *cobra.Command {
	return group("tokens", "Make and revoke the tokens that callers present", a.tokensCreate(), a.tokensList(), a.tokensRevoke())
}

func (a *app) tokensCreate() *cobra.Command {
	var given []string
	req, roles := &pb.CreateTokenRequest{}, wordsOf[pb.Role](pb.Role_name)
	cmd := &cobra.Command{
		Use: "create NAME --role ROLE", Short: "Make a token, and print its secret this once", Args: takes(1, 1),
		Example: "  roundtable tokens create ci --role submitter,approver --tenant acme",
		PreRunE: func(_ *cobra.Command, args []string) error {
			if req.Name = args[0]; len(given) == 0 {
				return usagef("say what the token may do with --role: %s", strings.Join(roles, ", "))
			}
			for _, word := range given {
				role := run.Named[pb.Role](pb.Role_value, "ROLE_", word)
				if req.Roles = append(req.Roles, role); role == 0 {
					return usagef("there is no role %q; the roles are %s", word, strings.Join(roles, ", "))
				}
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			res, err := s.CreateToken(ctx, req)
			if err != nil {
				return err
			}
			a.err.Say("Made %s in the tenant %s. Its secret is shown only now, and goes in %s.", res.Token.Id, res.Token.Tenant, tokenVariable)
			return a.result(res, "%s", res.Secret)
		}),
	}
	cmd.Flags().StringSliceVar(&given, "role", nil, "the `ROLES`, of "+strings.Join(roles, ", "))
	cmd.Flags().StringVar(&req.Tenant, "tenant", "", tenantHelp)
	completeWith(cmd, "role", roles...)
	return cmd
}

func (a *app) tokensList() *cobra.Command {
	var tenant string
	cmd := &cobra.Command{
		Use: "list", Short: "List a tenant's tokens", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			tokens, err := collect(0, func(token string) ([]*pb.Token, string, error) {
				page, err := s.ListTokens(ctx, &pb.ListTokensRequest{Tenant: tenant, PageSize: pageSize, PageToken: token})
				return page.GetTokens(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return list(a, &pb.ListTokensResponse{Tokens: tokens}, tokens, "tokens", "TOKEN NAME ROLES CREATED REVOKED", func(t *pb.Token) []string {
				roles := make([]string, len(t.Roles))
				for i, role := range t.Roles {
					roles[i] = words.Word(role)
				}
				return []string{t.Id, t.Name, strings.Join(roles, ","), terminal.Time(t.CreatedAt), terminal.Time(t.RevokedAt)}
			})
		}),
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", tenantHelp)
	return cmd
}

func (a *app) tokensRevoke() *cobra.Command {
	return &cobra.Command{
		Use: "revoke TOKEN", Short: "End a token, given its id", Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			res, err := s.RevokeToken(ctx, &pb.RevokeTokenRequest{TokenId: args[0]})
			if err != nil {
				return err
			}
			return a.result(res.Token, "Revoked %s (%s).", res.Token.Id, res.Token.Name)
		}),
	}
}
