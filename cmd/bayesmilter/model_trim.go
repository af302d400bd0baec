package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
)

func newTrimCommand(a *app) *cobra.Command {
	var confirmed bool
	cmd := &cobra.Command{
		Use:   "trim",
		Short: "Forget the oldest lessons, down to a cap that was lowered",
		Long: `Forget the oldest lessons until learning.max_lessons and max_size are kept. Until
then a cap that is below what is stored forgets nothing. No rollback brings the
lessons back, and in a cluster every host forgets them.`,
		Example: "  bayesmilter model export before-trim.db\n  bayesmilter model trim --yes",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withSite(cmd, site.Write, func(client *control.Client) error {
				if !confirmed {
					status, err := control.Call(cmd.Context(), client, (*site.Site).Status, site.None{})
					if err != nil {
						return err
					}
					if status.OverCap == "" {
						fmt.Fprintln(cmd.OutOrStdout(), "The caps are in force. Nothing changed.")
						return nil
					}
					return fmt.Errorf("%s with --yes, which forgets the oldest for good", status.OverCap)
				}
				n, err := control.Call(cmd.Context(), client, (*learner.Learner).Trim, site.None{})
				if err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Forgot %s, oldest first.\n", counted(n, "lesson"))
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&confirmed, "yes", false, "forget them; without this, only say what is over its cap")
	return cmd
}
