package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/node"
)

// isLimit is the annotation of a flag that takes only values above zero.
const isLimit = "limit"

// addLimits gives a command the flags that define adds, as limits.
func addLimits(cmd *cobra.Command, define func(*pflag.FlagSet)) {
	limits := &pflag.FlagSet{}
	define(limits)
	limits.VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{isLimit: {}} })
	cmd.Flags().AddFlagSet(limits)
}

func checkLimit(f *pflag.Flag) error {
	// No number or duration above zero is printed with a leading 0 or -.
	if _, is := f.Annotations[isLimit]; is && strings.IndexAny(f.Value.String(), "0-") == 0 {
		return usagef("--%s must be above zero", f.Name)
	}
	return nil
}

func addParsingLimits(cmd *cobra.Command, l *documents.Limits) {
	*l = documents.DefaultLimits
	addLimits(cmd, func(flags *pflag.FlagSet) {
		flags.Int64Var(&l.UnpackedBytes, "max-unpacked-bytes", l.UnpackedBytes, "the most that one document may unpack to")
		flags.DurationVar(&l.ParseTime, "max-parse-time", l.ParseTime, "the longest that reading one document may take")
	})
}

func addDocumentLimits(cmd *cobra.Command, c *node.Config) {
	c.Limits = node.DefaultLimits
	addLimits(cmd, func(flags *pflag.FlagSet) {
		flags.IntVar(&c.Limits.Documents, "max-documents", c.Limits.Documents, "the most documents of a run")
		flags.Int64Var(&c.Limits.DocumentBytes, "max-document-bytes", c.Limits.DocumentBytes, "the largest document")
	})
	addParsingLimits(cmd, &c.Parsing)
}

func addServerLimits(cmd *cobra.Command, c *node.Config) {
	addDocumentLimits(cmd, c)
	addLimits(cmd, func(flags *pflag.FlagSet) {
		flags.IntVar(&c.Limits.RequestBytes, "max-request-bytes", c.Limits.RequestBytes, "the longest request, answer or note")
		flags.IntVar(&c.Limits.RunningRuns, "max-running-runs", c.Limits.RunningRuns, "the most running runs of a tenant")
		flags.IntVar(&c.Limits.WaitingRuns, "max-waiting-runs", c.Limits.WaitingRuns, "the most runs of a tenant that wait for a person")
	})
}
