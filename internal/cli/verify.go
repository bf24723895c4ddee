package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/archive"
	"github.com/roundtable/roundtable/pkg/documents"
)

func (a *app) verifyCommand() *cobra.Command {
	var limits documents.Limits
	cmd := &cobra.Command{
		Use: "verify FILE", Short: "Check an exported run, with no server and no model", Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := os.ReadFile(args[0])
			if err != nil {
				return usagef("%w; `roundtable runs export RUN --out FILE` writes the file to check", err)
			}
			s, err := archive.Verify(file, documents.WithLimits(limits))
			if err == nil {
				return a.showVerified(s)
			}
			faults := strings.Split(err.Error(), "\n")
			if a.json {
				return exitError{exitFailed, printJSON(map[string]any{"ok": false, "faults": faults})}
			}
			return fmt.Errorf("%s does not verify:\n  %s", args[0], strings.Join(faults, "\n  "))
		},
	}
	addParsingLimits(cmd, &limits)
	return cmd
}

func (a *app) showVerified(s archive.Summary) error {
	var differences string
	if len(s.Differences) > 0 {
		differences = "\nAn earlier version made this run. These parts differ from what this one would make, and are taken as recorded:\n  " +
			strings.Join(s.Differences, "\n  ")
	}
	return a.result(
		map[string]any{
			"ok": true, "runId": s.RunID, "events": s.Events, "facts": s.Facts, "quotes": s.Quotes, "documents": s.Documents,
			"differences": append([]string{}, s.Differences...),
		},
		"Verified %s: %s, %s, %s and %s.%s", s.RunID, words.Count(s.Events, "event"), words.Count(s.Facts, "fact"),
		words.Count(s.Quotes, "quote"), words.Count(s.Documents, "document"), differences)
}
