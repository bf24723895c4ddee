package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

// asking is the flags of ask.
type asking struct {
	choice
	outcome
	reading
	conversation string
}

func (a *app) askCommand() *cobra.Command {
	k := &asking{}
	cmd := &cobra.Command{
		Use: "ask QUESTION", Short: "Put a question or a job to a team, and print its report", Args: takes(1, 1),
		Long: `Put a question or a job to a team, and print its report.

It needs no server, and uses the one that holds the data folder if there is one.
Progress goes to standard error and the report to standard output.

Exit codes: 0 report, 1 failed or cancelled, 2 usage, 3 waiting for a person,
4 gaps under --fail-on-gaps, 130 interrupted.`,
		Example: `  roundtable ask "What caused the outage?" --docs ./incident --model offline
  roundtable ask "List the risks" --docs ./deal --team team.yaml --out risks.html
  roundtable ask "And the cost?" --conversation ID`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.ask(cmd, k, args[0]) },
	}
	cmd.Flags().SortFlags = false
	k.reading.addFlags(cmd)
	k.choice.addFlags(cmd)
	cmd.Flags().StringVar(&k.conversation, "conversation", "", "follow up in the conversation with this `ID`")
	k.outcome.addFlags(cmd)
	addDocumentLimits(cmd, &k.config)
	_ = cmd.RegisterFlagCompletionFunc("conversation", a.completing(conversationIDs)) // fails only for a flag that does not exist
	return cmd
}

func (a *app) ask(cmd *cobra.Command, k *asking, question string) error {
	ctx := cmd.Context()
	if strings.TrimSpace(question) == "" {
		return usagef(`the question is empty; write it in quotes, as in: roundtable ask "What caused the outage?" --docs ./incident`)
	}
	if err := k.check(); err != nil {
		return err
	}
	files, err := k.collect()
	if err != nil {
		return err
	}
	k.continues = k.conversation != ""
	if k.isOffline() && (cmd.Flags().Changed("model") || k.team == "") && len(files) == 0 && !k.continues {
		a.progress.Note("the offline model only quotes documents, and calls no MCP tool: name some with --docs, or choose a language model with --model")
	}
	s, team, err := a.openFor(cmd, &k.choice, k.config)
	if err != nil {
		return err
	}
	defer s.close()
	if k.continues && len(files) > 0 { // so that a mistyped id costs no upload
		if _, err := s.ListMessages(ctx, &pb.ListMessagesRequest{ConversationId: k.conversation, PageSize: 1}); err != nil {
			return err
		}
	}
	r, err := a.submit(ctx, s, &pb.SubmitRunRequest{Request: strings.ToValidUTF8(question, "\ufffd"), Team: team, ConversationId: k.conversation}, files)
	if err != nil {
		return err
	}
	return a.follow(ctx, s, r.Id, 0, &k.outcome)
}

// submit sends the files, lists those that cannot be read, and starts the run.
func (a *app) submit(ctx context.Context, s *session, req *pb.SubmitRunRequest, files []disk.File) (_ *pb.Run, err error) {
	if len(files) > 0 {
		a.progress.Status("Reading " + words.Count(len(files), "document"))
	}
	req.Documents, err = s.Upload(ctx, files, func(sent, total int) {
		a.progress.Status(fmt.Sprintf("Reading documents: %d of %d", sent, total))
	})
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	a.listUnread(req.Documents, listed)
	// An interrupt must not hide the id of a run that has started.
	res, err := s.SubmitRun(context.WithoutCancel(ctx), req)
	if err != nil {
		return nil, err
	}
	// Of a file that it already had, the server says only now that it cannot be read.
	a.listUnread(res.Run.Unread, listed)
	return res.Run, nil
}

func (a *app) listUnread(docs []*pb.Document, listed map[string]bool) {
	for _, d := range docs {
		if d.UnreadReason != "" && !listed[d.Path] {
			listed[d.Path] = true
			a.progress.Note("unread: " + d.Path + ": " + d.UnreadReason)
		}
	}
}

// reading is the flags that name documents.
type reading struct {
	paths []string
	// config holds the limits on documents.
	config node.Config
}

func (r *reading) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&r.paths, "docs", nil, "read the file or folder at `PATH`; may be repeated")
}

func (r *reading) collect() ([]disk.File, error) {
	files, err := disk.Collect(r.paths, r.config.Limits.DocumentBytes, r.config.Limits.Documents)
	return files, usage(err)
}
