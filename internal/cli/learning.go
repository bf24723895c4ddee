package cli

import "github.com/spf13/cobra"

func (a *app) learningCommand() *cobra.Command {
	return group("learning", "See and control what the team learns")
}
