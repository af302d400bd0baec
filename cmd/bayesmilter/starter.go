package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/starter"
)

// newStarterCommand is for developers: the file counts only once it is compiled in.
func newStarterCommand() *cobra.Command {
	var sources corpus.Sources
	var out string
	cmd := &cobra.Command{
		Use:     "starter SOURCES",
		Short:   "Build the starter model that the program embeds",
		Example: "  make starter CORPORA=~/corpora",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			corpora, err := readCorpora(cmd, sources)
			if err != nil {
				return err
			}
			data, err := classify.BuildStarter(corpora)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %d messages, %d bytes\n", out, len(slices.Concat(corpora...)), len(data))
			return os.WriteFile(out, data, 0o644)
		},
	}
	addSourceFlags(cmd, &sources)
	cmd.Flags().StringVar(&out, "out", "classify/data/starter.bin", "the `FILE` to write")
	return cmd
}

func readCorpora(cmd *cobra.Command, sources corpus.Sources) ([][]classify.Sample, error) {
	if sources.Empty() {
		return nil, errNoSources
	}
	return starter.Read(cmd.Context(), sources)
}
