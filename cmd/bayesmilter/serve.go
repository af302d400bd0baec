package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bayesmilter/internal/daemon"
	"bayesmilter/internal/site"
)

func newServeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the milter",
		Long: `Run the milter. Without a config it listens on loopback, in shadow mode, and
scores with the starter model. SIGHUP reloads the config. SIGTERM lets the
messages under way finish, and stops.`,
		Example: `  bayesmilter serve
  bayesmilter --config ./bayesmilter.toml serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			if os.Getenv("GOGC") == "" {
				daemon.LimitGarbage()
			}
			journalAddsTime := os.Getenv("JOURNAL_STREAM") != ""
			return daemon.Run(cmd.Context(), cfg, newLog(cmd.ErrOrStderr(), !journalAddsTime), cmd.OutOrStdout())
		},
	}
}

func newReloadCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "reload",
		Short:   "Make the daemon read its config again",
		Long:    "Make the daemon read its config again, as SIGHUP does, and say what came of it.\nNo connection is dropped, and after an error the old config stays.",
		Example: "  bayesmilter reload",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			done, err := ask(a, cmd, site.Read, (*site.Site).Reload, site.None{})
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Reloaded. Mode: %s.\n", done.Mode)
			printWarning(cmd, done.Warning)
			if len(done.NeedsRestart) > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "These change only with a restart: %s.\n", strings.Join(done.NeedsRestart, ", "))
			}
			return nil
		},
	}
}
