// Package cli is the roundtable command. It calls the API like any client, whether the server is in its own process
// or elsewhere. Each command has a file.
package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
)

// app is what the commands share: the process's streams, and the flags that say where the server is.
type app struct {
	version  string
	out, err *terminal.Screen
	progress *terminal.Progress
	// input is nil until there is something to ask, and where nobody can be asked.
	input *terminal.Prompter

	dataDir, server, tlsCA string
	json                   bool
	// again holds the flags that a later command needs to reach the same runs.
	again string
	// address is that of the server in use; it is empty for one in this process.
	address string
}

// Main runs the command that os.Args names and returns its exit code. An empty version means the build's own.
// The first SIGINT or SIGTERM asks the command to stop, and a second one ends the process at once.
func Main(version string) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitInterrupted)
	}()

	a := &app{version: versionOf(version), out: terminal.NewScreen(os.Stdout), err: terminal.NewScreen(os.Stderr)}
	a.progress = terminal.NewProgress(a.err)
	slog.SetDefault(slog.New(notes{a.progress}))
	err := a.root().ExecuteContext(ctx)
	a.progress.Hide()
	return a.exit(ctx, err)
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("roundtable", "Put a team of language-model agents on a question, and get a report that can be checked",
		a.askCommand(), a.runsCommand(), a.approvalsCommand(), a.conversationsCommand(), a.searchCommand(), a.verifyCommand(),
		a.teamsCommand(), a.initCommand(), a.doctorCommand(), a.evalCommand(),
		a.serveCommand(), a.mcpCommand(), a.tokensCommand(), a.learningCommand(), a.rebuildCommand(), a.versionCommand())
	root.Example = `  roundtable ask "What caused the outage?" --docs ./incident --model offline
  roundtable serve --teams ./teams`
	root.Version, root.SilenceErrors, root.SilenceUsage = a.version, true, true
	root.SetVersionTemplate("roundtable {{.Version}}\n")
	root.SetUsageTemplate(root.UsageTemplate() + environmentHelp)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return a.configure(cmd) }

	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDir, "data", "", "keep runs in `DIR` (default: roundtable in the user's data folder)")
	flags.StringVar(&a.server, "server", "", "call the server at `URL`, with the token in ROUNDTABLE_TOKEN")
	flags.StringVar(&a.tlsCA, "tls-ca", "", "trust the certificates in this PEM `FILE` for --server")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	_ = root.MarkPersistentFlagDirname("data") // fails only for a flag that does not exist
	return root
}

// group is a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			remedy := fmt.Sprintf("see `%s --help`", cmd.CommandPath())
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				remedy = fmt.Sprintf("did you mean `%s %s`?", cmd.CommandPath(), near[0])
			}
			return usagef("there is no command %q; %s", args[0], remedy)
		},
	}
	cmd.Flags().SetInterspersed(false) // the flags of a mistyped command must not hide the mistake
	cmd.AddCommand(commands...)
	return cmd
}

// takes bounds the number of a command's arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("an argument is missing: %s", cmd.UseLine())
		case len(args) > most && most == 0:
			return usagef("%s takes no arguments, and was given %q", cmd.CommandPath(), args[0])
		case len(args) > most:
			return usagef("%q is one argument too many: %s\nPut quotes around text that has spaces.", args[most], cmd.UseLine())
		}
		return nil
	}
}
