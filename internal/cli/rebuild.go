package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/node"
)

func (a *app) rebuildCommand() *cobra.Command {
	var restored bool
	config := node.Config{Services: []string{}}
	cmd := &cobra.Command{
		Use: "rebuild", Short: "Write the store's tables afresh from its events", Args: takes(0, 0),
		Long: `Write the store's tables afresh from its events. It calls no model, and servers may
go on meanwhile. Give it the flags that serve has for the store.

--restored is for a store that came from a backup, and may not know of writes made
since. Stop every server first, and give the flags for the bus too.`,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("server") {
				return usagef("rebuild works on the store itself and not through a server; give --data or --database-url")
			}
			if config.DataDir, err = a.data(); err != nil {
				return err
			}
			if at := node.FindServer(config.DataDir); restored && at != nil {
				return fmt.Errorf("the server at %s is using %s; stop it before --restored", at.URL, config.DataDir)
			} else if !restored {
				config.Private, config.Bus = true, bus.Config{}
			}
			n, err := node.Start(cmd.Context(), config)
			if err != nil {
				return err
			}
			defer n.Close()
			a.progress.Status("Rebuilding")
			runs, err := n.Journal.Rebuild(cmd.Context(), restored)
			if a.progress.Hide(); err != nil {
				return err
			}
			done := "Rebuilt " + words.Count(int(runs), "run") + "."
			if restored {
				done += " Queued work is cleared, and each unfinished run will ask before any write."
			}
			return a.result(map[string]any{"runs": runs, "restored": restored}, "%s", done)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&restored, "restored", false, "also clear queued work, and make unfinished runs ask before any write")
	addStoreFlags(cmd, &config)
	return cmd
}
