package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/eval"
	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/team"
)

// evaluating is the flags of eval.
type evaluating struct {
	choice
	reading
	sample uint
}

func (a *app) evalCommand() *cobra.Command {
	e := &evaluating{}
	cmd := &cobra.Command{
		Use: "eval FILE", Short: "Measure a team against one ungated agent, on questions with known answers", Args: takes(1, 1),
		Long: `Put questions with known answers to a team, and to one ungated agent with the same
model and document tools, and count answers found, real quotes, gaps and tokens.

FILE is a YAML or JSON list such as this, or a SQuAD file, which needs no --docs:

  - question: What caused the outage?
    answers: [expired certificate, certificate expired]

It runs in this process, and keeps its runs only if --data is on the command line.`,
		Example: `  roundtable eval questions.yaml --docs ./incident --model ollama/qwen3
  roundtable eval xquad.en.json --sample 20 --model offline --json`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.eval(cmd, e, args[0]) },
	}
	cmd.Flags().SortFlags = false
	e.reading.addFlags(cmd)
	e.choice.addFlags(cmd)
	cmd.Flags().UintVar(&e.sample, "sample", 0, "ask only `N` questions, at even steps through the file")
	addDocumentLimits(cmd, &e.config)
	return cmd
}

func (a *app) eval(cmd *cobra.Command, e *evaluating, path string) error {
	if cmd.Flags().Changed("server") {
		return usagef("eval calls the model itself, so it cannot go with --server; give --model or --team FILE")
	}
	suite, err := eval.Load(path)
	if err != nil {
		return usage(err)
	}
	t, err := e.only(cmd)
	if err != nil {
		return err
	} else if len(t.MCPServers) > 0 {
		return usagef("the team %s has MCP servers, and eval gives both sides the document tools alone; use a team without them", t.Name)
	}
	scratch, err := os.MkdirTemp("", "roundtable-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if !cmd.Flags().Changed("data") {
		a.dataDir = scratch
	}
	if len(e.paths) == 0 {
		if !suite.HasArticles() {
			return usagef("there are no documents to ask about; name a file or folder with --docs PATH")
		}
		e.paths = []string{filepath.Join(scratch, "articles")}
		if err := suite.WriteArticles(e.paths[0]); err != nil {
			return err
		}
	}
	result, err := a.compare(cmd.Context(), e, t, suite.Sample(int(e.sample)))
	// What was paid for is shown, even if the rest failed or was interrupted.
	if a.progress.Hide(); result == nil || len(result.Questions) == 0 {
		return err
	}
	if a.json {
		return cmp.Or(printJSON(result), err)
	}
	a.out.Table([]string{"MEASURE", "TEAM", "ONE AGENT"}, result.Rows())
	return err
}

func (a *app) compare(ctx context.Context, e *evaluating, t *team.Team, questions []eval.Question) (*eval.Comparison, error) {
	a.progress.Status("Reading documents")
	files, err := e.collect()
	if err != nil {
		return nil, err
	}
	e.config.Teams = []*team.Team{t}
	s, err := a.openPrivate(ctx, e.config)
	if err != nil {
		return nil, err
	}
	defer s.close()
	local, err := a.openFolder(ctx, &e.reading, files)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	a.listUnread(local.Set.Documents(), map[string]bool{})
	docs, uploadErr := s.Upload(ctx, files, nil)
	judge, err := eval.NewJudge(files, documents.WithLimits(e.config.Parsing))
	if err := cmp.Or(uploadErr, err); err != nil {
		return nil, err
	}
	gated, alone := eval.Team{Client: s.Client, Name: t.Name, Documents: docs}, eval.Alone{Agent: agent.New(nil), Team: t, Folder: local}
	result := &eval.Comparison{}
	for i, q := range questions {
		a.progress.Status(fmt.Sprintf("Question %d of %d", i+1, len(questions)))
		row, err := result.Ask(ctx, judge, gated, alone, q)
		if err != nil {
			return result, fmt.Errorf("question %d: %s", i+1, a.explain(err))
		}
		a.progress.Note(fmt.Sprintf("%d/%d team: %s, one agent: %s: %s", i+1, len(questions), row.Team.Word(), row.Alone.Word(), q.Question))
	}
	return result, nil
}
