package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bayesmilter/internal/doctor"
	"bayesmilter/internal/history"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
)

func newDoctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the way from Postfix to the filter, and say how to fix it",
		Long: `Check Postfix's configuration, Sieve scripts, the sockets and the state, and pass
a GTUBE test mail through the milter. Each finding comes with the command that
fixes it, to be run as root. Nothing is changed. A problem gives exit status 1;
advice does not.`,
		Example: "  sudo bayesmilter doctor\n  sudo MAIL_CONFIG=/etc/postfix-in bayesmilter doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			status, statusErr := ask(a, cmd, site.Read, (*site.Site).Status, site.None{})
			installation := doctor.Installed(cfg, status, statusErr)
			installation.Search = func(q history.Query) (history.Page, error) {
				return ask(a, cmd, site.Read, (*history.History).Search, q)
			}
			findings := doctor.Examine(cmd.Context(), installation)
			for _, f := range findings {
				if !asJSON {
					printFinding(cmd.OutOrStdout(), f)
				} else if err := printJSON(cmd.OutOrStdout(), f); err != nil {
					return err
				}
			}
			if !doctor.Healthy(findings) {
				return errors.New("the doctor found problems")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each finding")
	return cmd
}

func printFinding(w io.Writer, f doctor.Finding) {
	fmt.Fprintf(w, "%-8s %s\n", f.Level, plain.Line(f.Text))
	if f.Fix != "" {
		fmt.Fprintf(w, "    fix: %s\n", f.Fix)
	}
	if f.Note != "" {
		fmt.Fprintf(w, "%-8s %s\n", "", f.Note)
	}
	if f.Level != doctor.OK {
		fmt.Fprintln(w)
	}
}
