package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

// newStarterCommand is for developers: the file counts only once it is compiled in.
func newStarterCommand() *cobra.Command {
	var sources corpus.Sources
	var out string
	cmd := &cobra.Command{
		Use:     "starter SOURCES",
		Short:   "Build the starter model that the program embeds",
		Example: "  go run ./cmd/bayesmilter starter --index en-mail/index --index zh-mail/index --index zh-sms/index",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			samples, err := readSamples(cmd, sources)
			if err != nil {
				return err
			}
			data, err := classify.BuildStarter(samples)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %d messages, %d bytes\n", out, len(samples), len(data))
			return os.WriteFile(out, data, 0o644)
		},
	}
	addSourceFlags(cmd, &sources)
	cmd.Flags().StringVar(&out, "out", "classify/data/starter.bin", "the `FILE` to write")
	return cmd
}

// readSamples reads all of the sources into memory, with the default settings.
func readSamples(cmd *cobra.Command, sources corpus.Sources) ([]classify.Sample, error) {
	if sources.Empty() {
		return nil, errNoSources
	}
	mail, err := corpus.Open(sources, mime.Options{})
	if err != nil {
		return nil, err
	}
	var samples []classify.Sample
	for item, err := range withoutSkipped(cmd, mail.Items(cmd.Context())) {
		if err != nil {
			return nil, err
		}
		samples = append(samples, classify.Sample{Document: item.Document, Label: item.Label})
	}
	return samples, nil
}
