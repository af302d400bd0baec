package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			var before report.Rules
			if cfg, err := a.config(); err == nil {
				before = report.RulesOf(&cfg.Policy)
			}
			if err := config.Set(cmp.Or(a.configPath, config.DefaultPath), args[0], args[1:]); err != nil {
				return err
			}
			// The key is set, so a failure to look is no error.
			if cfg, err := a.config(); err == nil && report.RulesOf(&cfg.Policy).RejectsMoreThan(before) {
				warning, _ := ask(a, cmd, site.Read, (*site.Site).RejectWarning, report.RulesOf(&cfg.Policy))
				printWarning(cmd, warning)
			}
			return nil
		},
	}
}

func printWarning(cmd *cobra.Command, warning string) {
	if warning != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s.\n", warning)
	}
}
