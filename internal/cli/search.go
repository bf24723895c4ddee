package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/folder"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/run"
)

// seatPassages is how many passages a seat's search returns.
const seatPassages = 8

// hit is a passage as --json prints it.
type hit struct {
	Path      string   `json:"path"`
	Text      string   `json:"text"`
	Place     string   `json:"place"`
	FirstLine int32    `json:"firstLine"`
	LastLine  int32    `json:"lastLine"`
	Headings  []string `json:"headings,omitempty"`
	Digest    string   `json:"digest"`
}

func (a *app) searchCommand() *cobra.Command {
	var r reading
	var limit uint
	cmd := &cobra.Command{
		Use: "search QUERY --docs PATH", Short: "Show the passages that a seat's search would find", Args: takes(1, 1),
		Long:              "Show the passages that a seat's search would find, best first. It needs no model and no server.",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case strings.TrimSpace(args[0]) == "":
				return usagef("the query is empty; give some words that the documents would use")
			case len(r.paths) == 0:
				return usagef("there is nothing to search; name a file or folder with --docs PATH")
			case limit == 0:
				return usagef("--limit must be 1 or more")
			}
			files, err := r.collect()
			if err != nil {
				return err
			}
			passages, err := a.search(cmd.Context(), &r, files, args[0], int(limit))
			if a.progress.Hide(); err != nil {
				return err
			}
			return a.showPassages(passages)
		},
	}
	r.addFlags(cmd)
	cmd.Flags().UintVar(&limit, "limit", seatPassages, "show at most `N` passages")
	addDocumentLimits(cmd, &r.config)
	return cmd
}

func (a *app) search(ctx context.Context, r *reading, files []disk.File, query string, limit int) ([]documents.Passage, error) {
	a.progress.Status("Searching")
	local, err := a.openFolder(ctx, r, files)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	a.listUnread(local.Set.Documents(), map[string]bool{})
	return local.Set.Search(ctx, query, limit)
}

func (a *app) openFolder(ctx context.Context, r *reading, files []disk.File) (*folder.Folder, error) {
	dir, err := a.data()
	if err != nil {
		return nil, err
	}
	return folder.Open(ctx, filepath.Join(dir, "cache"), files, documents.WithLimits(r.config.Parsing))
}

func (a *app) showPassages(passages []documents.Passage) error {
	if a.json {
		hits := make([]hit, len(passages))
		for i, p := range passages {
			from := p.Source
			hits[i] = hit{from.Path, p.Text, run.Where(from, int(from.FirstLine), int(from.LastLine)), from.FirstLine, from.LastLine, from.Headings, from.Digest}
		}
		return printJSON(hits)
	}
	if len(passages) == 0 {
		a.err.Say("No passage matches.")
	}
	for _, p := range passages {
		a.out.Title(run.SourceName(p.Source), strings.Join(p.Source.Headings, " › "))
		a.out.Quote(p.Text)
		a.out.Say("")
	}
	return nil
}
