package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/evasion"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/starter"
)

// newEvasionCommand gives the evasion figures of docs/accuracy.md.
func newEvasionCommand() *cobra.Command {
	var sources corpus.Sources
	var seed uint64
	cmd := &cobra.Command{
		Use:     "evasion SOURCES",
		Short:   "Measure what spammers' tricks cost the default settings",
		Example: "  bayesmilter evasion --index en-mail/index",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if sources.Empty() {
				return errNoSources
			}
			samples, err := starter.Read(cmd.Context(), sources)
			if err != nil {
				return err
			}
			c, err := classify.New(classify.DefaultSettings())
			if err != nil {
				return err
			}
			costs, err := evasion.Measure(c.WithoutStarter(), samples, policy.Default().Thresholds.Tag.Score, seed)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "% of spam caught\nwithout   with   cost  trick")
			for _, cost := range costs {
				fmt.Fprintf(cmd.OutOrStdout(), "%7.1f %6.1f %6.1f  %s\n", cost.Without, cost.Caught, cost.Without-cost.Caught, cost.Trick.Name)
			}
			return nil
		},
	}
	addSourceFlags(cmd, &sources)
	cmd.Flags().Uint64Var(&seed, "seed", 1, "`NUMBER` that draws the rewriting")
	return cmd
}
