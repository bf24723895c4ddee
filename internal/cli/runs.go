package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

func (a *app) runsCommand() *cobra.Command {
	commands := []*cobra.Command{
		a.runsShow(), a.runsResume(), a.runsEvents(), a.runsAnswer(), a.runsCancel(), a.runsRetry(), a.runsExport(), a.runsDelete(),
	}
	for _, cmd := range commands {
		cmd.ValidArgsFunction = a.completing(runIDs)
	}
	return group("runs", "List, follow and steer runs", append([]*cobra.Command{a.runsList()}, commands...)...)
}

func (a *app) runsList() *cobra.Command {
	var status, quality, after, before string
	var limit uint
	req := &pb.ListRunsRequest{}
	statuses, qualities := wordsOf[pb.RunStatus](pb.RunStatus_name), wordsOf[pb.Quality](pb.Quality_name)
	cmd := &cobra.Command{
		Use: "list", Short: "List runs, newest first", Args: takes(0, 0),
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			// These variables are more often set for ask.
			for _, name := range []string{"team", "conversation"} {
				if f := cmd.Flag(name); !f.Changed && f.Value.String() != "" {
					a.err.Say("%s leaves out other runs; --%s= lists them too.", variableOf(f), name)
				}
			}
			if req.Status = run.Named[pb.RunStatus](pb.RunStatus_value, "RUN_STATUS_", status); req.Status == 0 && status != "" {
				return usagef("there is no status %q; choose one of %s", status, strings.Join(statuses, ", "))
			}
			if req.Quality = run.Named[pb.Quality](pb.Quality_value, "QUALITY_", quality); req.Quality == 0 && quality != "" {
				return usagef("there is no quality %q; choose one of %s", quality, strings.Join(qualities, ", "))
			}
			if req.CreatedAfter, err = moment("after", after); err == nil {
				req.CreatedBefore, err = moment("before", before)
			}
			return err
		},
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			runs, err := s.runs(ctx, req, limit)
			if err != nil {
				return err
			}
			return list(a, &pb.ListRunsResponse{Runs: runs}, runs, "runs", "RUN STATUS STARTED REQUEST", func(r *pb.Run) []string {
				status := words.Word(r.Status)
				if r.Report != nil {
					status = words.Word(r.Report.Quality)
				}
				return []string{r.Id, status, terminal.Time(r.CreatedAt), r.Request}
			})
		}),
	}
	cmd.Flags().StringVar(&status, "status", "", "only runs with this `STATUS`: "+strings.Join(statuses, ", "))
	cmd.Flags().StringVar(&req.ConversationId, "conversation", "", "only runs of the conversation with this `ID`")
	cmd.Flags().StringVar(&quality, "quality", "", "only runs whose report has this `QUALITY`: "+strings.Join(qualities, ", "))
	cmd.Flags().StringVar(&req.Team, "team", "", "only runs of the team with this `NAME`")
	cmd.Flags().StringVar(&req.SubmittedBy, "submitted-by", "", "only runs submitted with a token of this `NAME`")
	cmd.Flags().StringVar(&after, "after", "", "only runs started at or after this `TIME`: "+momentForms)
	cmd.Flags().StringVar(&before, "before", "", "only runs started before this `TIME`")
	addLimit(cmd, &limit)
	completeWith(cmd, "status", statuses...)
	completeWith(cmd, "quality", qualities...)
	return cmd
}

func (s *session) runs(ctx context.Context, req *pb.ListRunsRequest, limit uint) ([]*pb.Run, error) {
	return collect(limit, func(token string) ([]*pb.Run, string, error) {
		req.PageSize, req.PageToken = pageFor(limit), token
		page, err := s.ListRuns(ctx, req)
		return page.GetRuns(), page.GetNextPageToken(), err
	})
}

func (a *app) runsShow() *cobra.Command {
	var o outcome
	cmd := &cobra.Command{
		Use: "show RUN", Short: "Show a run's tasks, what was rejected, and its report", Args: takes(1, 1),
		PreRunE: func(*cobra.Command, []string) error { return o.check() },
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			r, err := s.run(ctx, args[0])
			if err != nil {
				return err
			}
			if a.json {
				err = printJSON(r)
			} else {
				a.showRun(r)
			}
			if err == nil && r.Report == nil && o.file != "" && o.extension() != ".json" {
				return fmt.Errorf("%s is not written, because the run has no report", o.file)
			}
			return cmp.Or(err, a.save(r, &o))
		}),
	}
	o.addFileFlag(cmd)
	return cmd
}

func (a *app) showRun(r *pb.Run) {
	a.out.Run(r)
	if r.Report != nil {
		a.out.Say("")
		a.out.Markdown(r.Report.Markdown)
	} else if r.Question != "" || len(r.Approvals) > 0 {
		a.out.Say("")
		a.showWaiting(a.out, r, "")
	}
}

func (a *app) runsCancel() *cobra.Command {
	req := &pb.CancelRunRequest{}
	cmd := &cobra.Command{
		Use: "cancel RUN", Short: "End a run, and abort its model calls", Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			req.RunId = args[0]
			res, err := s.CancelRun(ctx, req)
			if err != nil {
				return err
			}
			return a.result(res.Run, "Cancelled %s.%s", res.Run.Id, writesOf(res.Run))
		}),
	}
	cmd.Flags().StringVar(&req.Reason, "reason", "", "say why, in `TEXT` that the conversation keeps")
	return cmd
}

func (a *app) runsDelete() *cobra.Command {
	return &cobra.Command{
		Use: "delete RUN", Short: "Erase a finished run, and the documents that only it used", Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			res, err := s.DeleteRun(ctx, &pb.DeleteRunRequest{RunId: args[0]})
			if err != nil {
				return err
			}
			var dependents string
			if len(res.DependentRunIds) > 0 {
				dependents = "\nThese runs keep their own copy of what they inherited from it:\n  " + strings.Join(res.DependentRunIds, "\n  ")
			}
			return a.result(res, "Deleted %s and %s.%s", args[0], words.Count(int(res.DocumentsDeleted), "document"), dependents)
		}),
	}
}
