package cli

import "github.com/spf13/cobra"

func (a *app) mcpCommand() *cobra.Command {
	return group("mcp", "Offer the roundtable as a tool to other agents")
}
