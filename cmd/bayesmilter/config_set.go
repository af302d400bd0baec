package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
)

func newConfigSetCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Change one key of the config file",
		Long: `Change one key of the config file, and keep its comments and all other keys.
A list takes all its items. A value that would make the config wrong changes
nothing. The daemon goes on as before until it is reloaded.`,
		Example: `  bayesmilter config set shadow false && bayesmilter reload
  bayesmilter config set actions.quarantine 10
  bayesmilter config set trusted_networks 192.0.2.0/24 2001:db8::/32`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			return config.Set(cmp.Or(a.configPath, config.DefaultPath), args[0], args[1:])
		},
	}
}
