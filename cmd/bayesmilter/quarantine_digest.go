package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/digest"
)

func newQuarantineDigestCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "digest",
		Short: "Mail each user a list of their newly held mail",
		Long: `Mail each user the held mail that no digest has shown them yet, with a link that
releases each one. Then delete what was listed quarantine.keep_days ago, if that
is set. A systemd timer runs this every morning; elsewhere, use root's crontab.`,
		Example: "  bayesmilter config set quarantine.digest_from postmaster@example.org\n  bayesmilter reload\n  bayesmilter quarantine digest",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if cfg.ReportsOnly() {
				fmt.Fprintln(out, "This node holds no mail, since listen is empty. Each MX sends its own digest.")
				return nil
			}
			if cfg.Quarantine.DigestFrom == "" {
				fmt.Fprintln(out, "No digest is sent until quarantine.digest_from names its sender.")
				return nil
			}
			r, err := digest.Send(cmd.Context(), cfg, time.Now())
			fmt.Fprintf(out, "Digests sent: %d. Mails listed: %d. Deleted after keep_days: %d.\n", r.Digests, r.Listed, r.Deleted)
			if r.Foreign > 0 {
				fmt.Fprintf(out, "Recipients left out, since Postfix does not take mail for their domain: %d. See `quarantine list`.\n", r.Foreign)
			}
			if r.ByRule > 0 {
				fmt.Fprintf(out, "Mails left for you, since a HOLD rule holds them too: %d. See `quarantine list`.\n", r.ByRule)
			}
			if r.Failed > 0 {
				fmt.Fprintf(out, "Earlier digests that did not arrive, and whose mail is listed again: %d.\n", r.Failed)
			}
			if r.Unconfirmed > 0 {
				fmt.Fprintf(out, "Earlier digests that Postfix's log does not show as delivered, and whose mail is kept: %d.\n", r.Unconfirmed)
			}
			return err
		},
	}
}
