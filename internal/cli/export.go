package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
)

func (a *app) runsExport() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use: "export RUN", Short: "Write a finished run as one file, which verify can check", Args: takes(1, 1),
		PreRunE: func(*cobra.Command, []string) error { return checkWritable(path) },
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			file, err := s.Export(ctx, args[0])
			if err != nil {
				return err
			}
			if path == "" {
				_, err = fmt.Println(words.Visible(string(file)))
				return err
			}
			// It holds the documents, so it is the owner's alone.
			if err := os.WriteFile(path, file, 0o600); err != nil {
				return err
			}
			a.err.Hint("Wrote "+terminal.Line(path)+". To check it:", "roundtable verify "+shellWord(path))
			return nil
		}),
	}
	cmd.Flags().StringVar(&path, "out", "", "write to `FILE` and not to standard output")
	return cmd
}
