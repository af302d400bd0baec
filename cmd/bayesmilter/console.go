package main

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"bayesmilter/internal/console"
	"bayesmilter/internal/site"
)

func newConsoleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs you in to the web console",
		Long: `Print a link that signs one browser in to the daemon's web console. The console
has no password: whoever may run this command may use it. It listens on loopback,
so from another machine, open an SSH tunnel first.`,
		Example: "  bayesmilter console\n  xdg-open \"$(sudo bayesmilter console)\"",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			link, err := ask(a, cmd, site.Read, (*site.Site).ConsoleLink, site.None{})
			if err != nil {
				return err
			}
			u, err := url.Parse(link)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), link)
			fmt.Fprintf(cmd.ErrOrStderr(), "\nThe link works once, within %.0f minutes. From another machine, first run:\n\n    ssh -N -L %s:%[2]s THIS_HOST\n\n",
				console.LinkLife.Minutes(), u.Host)
			return nil
		},
	}
}
