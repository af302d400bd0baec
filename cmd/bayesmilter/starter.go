package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bayesmilter/classify"
	"bayesmilter/internal/starter"
)

// newStarterCommand is for developers: the file counts only once it is compiled in.
func newStarterCommand() *cobra.Command {
	var benchmark starter.Benchmark
	var out string
	cmd := &cobra.Command{
		Use:     "starter SOURCES",
		Short:   "Build the starter model that the program embeds, or measure it",
		Example: "  make starter CORPORA=~/corpora\n  make accuracy CORPORA=~/corpora",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if benchmark.Taught.Empty() {
				return errNoSources
			}
			if len(benchmark.Tests) > 0 {
				return benchmark.Run(cmd.Context(), func(f starter.Figure) { fmt.Fprintln(cmd.OutOrStdout(), f) })
			}
			corpora, err := starter.Corpora(cmd.Context(), benchmark.Taught)
			if err != nil {
				return err
			}
			data := classify.BuildStarter(corpora)
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %d corpora, %d bytes\n", out, len(corpora), len(data))
			return os.WriteFile(out, data, 0o644)
		},
	}
	addSourceFlags(cmd, &benchmark.Taught)
	f := cmd.Flags()
	f.StringVar(&out, "out", "classify/data/starter.bin", "the `FILE` to write")
	f.StringArrayVar(&benchmark.Tests, "test", nil, "write nothing, and measure this `INDEX` with a starter built without it")
	f.StringVar(&benchmark.Narrow, "site", "", "also score each test of ham alone on a site trained on this `INDEX`")
	return cmd
}
