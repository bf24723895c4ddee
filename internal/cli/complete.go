package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// completionTimeout is how long a key press may wait for a server.
const completionTimeout = 2 * time.Second

// completeWith offers a flag's values to the shell.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// wordsOf lists an enum's values, given its generated names, as people write them.
func wordsOf[E interface {
	~int32
	fmt.Stringer
}](names map[int32]string) (values []string) {
	for n := 1; n < len(names); n++ {
		values = append(values, words.Word(E(n)))
	}
	return values
}

// completing offers the shell ids that find passes to add. What fails offers nothing, and no data folder is made.
func (a *app) completing(find func(ctx context.Context, s *session, add func(id, about string)) error) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		add := func(id, about string) {
			ids = append(ids, cobra.CompletionWithDesc(terminal.Line(id), terminal.Line(about)))
		}
		_ = a.configure(cmd)
		dir, _ := a.data()
		if _, err := os.Stat(dir); err == nil || a.server != "" {
			_ = a.with(ctx, apiOnly, nil, func(ctx context.Context, s *session, _ []string) error { return find(ctx, s, add) })
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func runIDs(ctx context.Context, s *session, add func(id, about string)) error {
	runs, err := s.runs(ctx, &pb.ListRunsRequest{}, defaultLimit)
	for _, r := range runs {
		add(r.Id, words.Word(r.Status)+": "+r.Request)
	}
	return err
}

func conversationIDs(ctx context.Context, s *session, add func(id, about string)) error {
	conversations, err := s.conversations(ctx, defaultLimit)
	for _, c := range conversations {
		add(c.Id, c.Title)
	}
	return err
}

func approvalIDs(ctx context.Context, s *session, add func(id, about string)) error {
	approvals, err := s.approvals(ctx, &pb.ListApprovalsRequest{})
	for _, approval := range approvals {
		add(approval.Id, approval.Tool+", asked by "+approval.Seat)
	}
	return err
}
