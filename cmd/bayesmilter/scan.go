package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
	"bayesmilter/mime"
)

type scanLine struct {
	File   string        `json:"file"`
	Score  float64       `json:"score"`
	Own    float64       `json:"own,omitempty"` // the part of the score that is from the recipient's own reports
	Action policy.Action `json:"action"`
	Mode   policy.Mode   `json:"mode"`
	Reason policy.Reason `json:"reason"`
	Model  string        `json:"model"`
	Limits []string      `json:"limits,omitempty"`

	Signals []signals.Signal `json:"signals,omitempty"`
}

func newScanCommand(a *app) *cobra.Command {
	var asJSON, asText, asCSV bool
	var encoding string
	var recipients []string
	cmd := &cobra.Command{
		Use:   "scan [FILE...]",
		Short: "Score messages",
		Long: `Score messages, mboxes or folders, or the message on stdin, and print the score,
action and name of each. Nothing is learned or recorded, and spam is not an error.`,
		Example: `  bayesmilter scan message.eml
  bayesmilter scan --recipient user@example.org message.eml
  bayesmilter scan --json ~/Maildir/new
  bayesmilter scan --text "Cheap watches, click here"
  bayesmilter scan --csv comments.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asCSV && len(args) == 0 {
				return errors.New("--csv needs a file")
			}
			if encoding != "" && !asCSV {
				return errors.New("--encoding goes with --csv")
			}
			return a.withSite(cmd, site.Read, func(client *control.Client) error {
				input := readMessages(cmd, client, training.Input{Args: args})
				if asText {
					input = readTexts(cmd, args)
				} else if asCSV {
					input = withoutSkipped(cmd, readTables(args, encoding))
				}
				return scan(cmd, client, input, recipients, asJSON)
			})
		},
	}
	f := cmd.Flags()
	f.BoolVar(&asJSON, "json", false, "print a line of JSON for each message")
	f.BoolVar(&asText, "text", false, "score plain text, such as a comment: stdin, or each argument (a file, or else the text itself)")
	f.BoolVar(&asCSV, "csv", false, "score each row of the CSV or TSV files")
	f.StringVar(&encoding, "encoding", "", "`CHARSET` of the CSV files, such as GBK (default UTF-8)")
	addRecipientFlag(cmd, &recipients)
	cmd.MarkFlagsMutuallyExclusive("text", "csv")
	return cmd
}

func addRecipientFlag(cmd *cobra.Command, recipients *[]string) {
	cmd.Flags().StringArrayVar(recipients, "recipient", nil, "score it as mail to `ADDRESS`, with that user's own reports and thresholds; can be repeated")
}

func readTables(paths []string, encoding string) items {
	return func(yield func(corpus.Item, error) bool) {
		for _, path := range paths {
			for item, err := range corpus.Texts(path, encoding) {
				if !yield(item, err) {
					return
				}
			}
		}
	}
}

func scan(cmd *cobra.Command, client *control.Client, input items, recipients []string, asJSON bool) error {
	const batchSize = 64
	out := bufio.NewWriter(cmd.OutOrStdout())
	var names []string
	var docs []*mime.Document
	flush := func() error {
		results, err := control.Call(cmd.Context(), client, (*site.Site).Scan, site.Scanning{Documents: docs, Recipients: recipients})
		for i, v := range results {
			if asJSON {
				err = errors.Join(err, printJSON(out, scanLine{names[i], v.Precise, v.Own, v.Action, v.Mode, v.Reason, v.Model, docs[i].Limits, v.Signals}))
			} else {
				fmt.Fprintf(out, "%6s  %-10s  %s\n", policy.FormatScore(v.Score), v.Action, plain.Line(names[i]))
			}
		}
		names, docs = names[:0], docs[:0]
		return errors.Join(err, out.Flush())
	}
	for item, err := range input {
		if err != nil {
			return errors.Join(flush(), err)
		}
		if names, docs = append(names, item.Name), append(docs, item.Document); len(docs) == batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
