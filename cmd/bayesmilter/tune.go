package main

import (
	"github.com/spf13/cobra"

	"bayesmilter/internal/eval"
)

func newTuneCommand(a *app) *cobra.Command {
	var opts eval.Options
	var asJSON bool
	maxHamLost := eval.Share(0.001)
	cmd := &cobra.Command{
		Use:   "tune SOURCES",
		Short: "Find the thresholds that suit your mail",
		Long: `Find the tag threshold that catches the most spam while losing no more ham than
you allow, from the scores of mail that was held out of training. It prints an
[actions] block to paste into the config, and changes nothing itself.`,
		Example: `  bayesmilter tune --ham ~/Maildir --spam ~/Maildir/.Junk --max-ham-lost 0.1%`,
		Args:    noBareSources,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			result, err := evaluate(cmd, cfg, opts)
			if err != nil {
				return err
			}
			tuning := result.Tune(maxHamLost, cfg.Policy.Thresholds)
			if asJSON {
				return printJSON(cmd.OutOrStdout(), tuning)
			}
			return tuning.WriteText(cmd.OutOrStdout())
		},
	}
	cmd.Flags().Var(&maxHamLost, "max-ham-lost", "the most ham that may be tagged")
	addMethodFlags(cmd, &opts, 4, true)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the sweep and the thresholds as JSON")
	return cmd
}
