package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func (a *app) personaCommand() *cobra.Command {
	return group("persona", "See and control what is added to every agent's instructions", a.personaShow(), a.personaSet(), a.personaRollback(),
		a.personaDecide("approve", "Adopt a learned change", true), a.personaDecide("reject", "Turn a learned change down", false))
}

func (a *app) personaShow() *cobra.Command {
	return &cobra.Command{
		Use: "show", Short: "Show the persona, and the learned changes that wait for an admin", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			res, err := s.GetPersona(ctx, &pb.GetPersonaRequest{})
			if err != nil {
				return err
			} else if a.json {
				return printJSON(res)
			}
			a.out.Title(fmt.Sprint("Persona, version ", res.Current.Version), res.Unreadable)
			a.showPersona(res.Current.Persona, res.Current.Provenance)
			for _, change := range res.Changes {
				if change.DecidedAt == nil {
					a.out.Say("")
					a.out.Title(fmt.Sprintf("Change %d would make it", change.Id), "learned from "+change.Audience)
					a.showPersona(change.Persona, change.Provenance)
					a.err.Hint("To adopt it:", a.command("learning persona approve", fmt.Sprint(change.Id)))
				}
			}
			return nil
		}),
	}
}

func (a *app) showPersona(p *pb.Persona, from *pb.Provenance) {
	for _, part := range learning.PersonaParts(p) {
		for _, entry := range part.Entries {
			a.out.Field(part.Name, words.Visible(entry))
		}
	}
	a.showProvenance(from)
}

// personaUpdate makes a command that replaces the persona with what next makes of the present one and its history.
func (a *app) personaUpdate(cmd *cobra.Command, next func(now *pb.GetPersonaResponse, args []string) (*pb.Persona, error)) *cobra.Command {
	req := &pb.UpdatePersonaRequest{}
	cmd.RunE = a.calling(func(ctx context.Context, s *session, args []string) error {
		now, err := s.GetPersona(ctx, &pb.GetPersonaRequest{})
		if err != nil {
			return err
		}
		if req.Persona, err = next(now, args); err != nil {
			return err
		}
		req.ExpectedVersion = now.Current.Version
		res, err := s.UpdatePersona(ctx, req)
		if err != nil {
			return err
		}
		return a.result(res.Current, "The persona is at version %d.", res.Current.Version)
	})
	cmd.Flags().StringVar(&req.Reason, "reason", "", "record this `TEXT` with the change")
	return cmd
}

func (a *app) personaSet() *cobra.Command {
	cmd := &cobra.Command{Use: "set FILE", Short: "Replace the persona with the one in a JSON file", Args: takes(1, 1)}
	return a.personaUpdate(cmd, func(_ *pb.GetPersonaResponse, args []string) (*pb.Persona, error) {
		data, err := os.ReadFile(args[0])
		if err != nil {
			return nil, usage(err)
		}
		p := &pb.Persona{}
		if err := protojson.Unmarshal(data, p); err != nil {
			return nil, usagef("%s is not a persona: %w\nIt has the lists values, boundaries and working_style, and the texts tone and language.", args[0], err)
		}
		return p, nil
	})
}

func (a *app) personaRollback() *cobra.Command {
	var to int32
	cmd := &cobra.Command{Use: "rollback", Short: "Bring back an earlier persona as a new version", Args: takes(0, 0)}
	cmd.Flags().Int32Var(&to, "to-version", 0, "bring back version `N` (default: the one before the current)")
	return a.personaUpdate(cmd, func(now *pb.GetPersonaResponse, _ []string) (*pb.Persona, error) {
		to := cmp.Or(to, now.Current.Version-1)
		switch i := slices.IndexFunc(now.Versions, func(v *pb.PersonaVersion) bool { return v.Version == to }); {
		case i >= 0:
			return now.Versions[i].Persona, nil
		case to == 0:
			return &pb.Persona{}, nil
		case now.Current.Version == 0:
			return nil, usagef("the persona has no earlier version")
		}
		return nil, usagef("version %d is not among the persona's latest versions, which only an admin can read", to)
	})
}

func (a *app) personaDecide(name, short string, approve bool) *cobra.Command {
	req := &pb.DecidePersonaChangeRequest{Approve: approve}
	cmd := &cobra.Command{
		Use: name + " CHANGE", Short: short, Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 32)
			if err != nil {
				return usagef("%q is not the number of a change; see `%s`", args[0], a.command("learning persona show"))
			}
			req.ChangeId = int32(id)
			res, err := s.DecidePersonaChange(ctx, req)
			if err != nil {
				return err
			}
			return a.result(res, "Change %d is %s. The persona is at version %d.", id, words.Word(res.Change.Status), res.Current.Version)
		}),
	}
	cmd.Flags().StringVar(&req.Reason, "reason", "", "record this `TEXT` with the decision")
	return cmd
}
