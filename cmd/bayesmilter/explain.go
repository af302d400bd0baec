package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/evidence"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
	"bayesmilter/mime"
	"bayesmilter/model"
)

type explanationJSON struct {
	Score    float64       `json:"score"`
	Own      float64       `json:"own,omitempty"`
	Action   policy.Action `json:"action"`
	Model    string        `json:"model"`
	Subject  string        `json:"subject"`
	Text     string        `json:"text"`
	Hidden   string        `json:"hidden,omitempty"`
	Defects  []string      `json:"defects,omitempty"`
	Limits   []string      `json:"limits,omitempty"`
	Features []featureJSON `json:"features"`

	Signals []signals.Signal `json:"signals,omitempty"` // which are among the features too
}

type featureJSON struct {
	Name   string  `json:"name"`
	Phrase string  `json:"phrase"`
	Weight float64 `json:"weight"`
}

func newExplainCommand(a *app) *cobra.Command {
	var asJSON, asText bool
	var top int
	var recipients []string
	cmd := &cobra.Command{
		Use:   "explain [FILE|ID]",
		Short: "Show the evidence behind a score",
		Long:  "Show the features behind a message's score. Their weights sum to the score:\nthose above 0 speak for spam. Given a verdict's ID or a queue ID, it first shows\nwhat was decided then, and why.",
		Example: `  bayesmilter explain message.eml
  bayesmilter explain 06gk3d8r1e5u7c2vq9h0
  bayesmilter explain --text "Cheap watches, click here"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withSite(cmd, site.Read, func(client *control.Client) error {
				if len(args) == 1 && !asText && training.NamesVerdict(args[0]) {
					return explainVerdict(cmd, client, args[0], recipients, asJSON, top)
				}
				input := readMessages(cmd, client, training.Input{Args: args})
				if asText {
					input = readTexts(cmd, args)
				}
				doc, err := corpus.Only(input)
				if err != nil {
					return err
				}
				explained, err := control.Call(cmd.Context(), client, (*site.Site).Explain, site.Explaining{Document: doc, Recipients: recipients})
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(cmd.OutOrStdout(), explanationOf(doc, explained))
				}
				printExplanation(cmd.OutOrStdout(), doc, explained, top)
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every feature and the text that was read")
	cmd.Flags().BoolVar(&asText, "text", false, "explain plain text, as with scan")
	cmd.Flags().IntVar(&top, "top", 20, "show the strongest `N` features")
	addRecipientFlag(cmd, &recipients)
	return cmd
}

func explanationOf(doc *mime.Document, e site.Explained) explanationJSON {
	features := make([]featureJSON, len(e.Evidence))
	for i, item := range e.Evidence {
		features[i] = featureJSON{item.Name, evidence.English.Phrase(item, e.Signals), item.Weight}
	}
	return explanationJSON{e.Precise, e.Own, e.Action, e.Model, doc.Subject, doc.WholeText(), doc.Hidden, doc.Defects, doc.Limits, features, e.Signals}
}

func printExplanation(w io.Writer, doc *mime.Document, e site.Explained, top int) {
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%-8s %s\n", name, plain.Line(value))
		}
	}
	row("subject", doc.Subject)
	row("score", describeScore(e.Verdict))
	row("action", fmt.Sprintf("%s (%s): %s", e.Action, e.Mode, e.Why()))
	row("signals", signals.List(e.Signals))
	row("defects", strings.Join(doc.Defects, ", "))
	row("limits", strings.Join(doc.Limits, ", "))
	for _, lesson := range e.Lessons {
		if lesson.State == model.Active {
			row("lesson", fmt.Sprintf("%s, taught by %s on %s", lesson.Label, lesson.Teacher, time.Unix(lesson.Taught, 0).Format(time.DateOnly)))
		}
	}
	printEvidence(w, e, top)
}

func describeScore(v policy.Verdict) string {
	text := policy.FormatScore(v.Score) + ", by model " + v.Model
	if v.Own != 0 {
		text += fmt.Sprintf("; %+.1f of it is from the recipient's own reports", v.Own)
	}
	return text
}

func printEvidence(w io.Writer, e site.Explained, top int) {
	var sums []string
	for _, sum := range evidence.Sums(e.Evidence) {
		sums = append(sums, fmt.Sprintf("%s %+.2f", strings.ToLower(string(sum.Kind)), sum.Weight))
	}
	if len(sums) > 0 {
		fmt.Fprintf(w, "\nBy kind: %s\n", strings.Join(sums, ", "))
	}
	fmt.Fprintf(w, "\n%8s  %s\n", "weight", "feature")
	shown := min(max(top, 0), len(e.Evidence))
	for _, item := range e.Evidence[:shown] {
		line := item.Name
		if evidence.HasRawName(item) {
			line += "  (" + evidence.English.Phrase(item, e.Signals) + ")"
		}
		fmt.Fprintf(w, "%+8.2f  %s\n", item.Weight, plain.Line(line))
	}
	if rest := e.Evidence[shown:]; len(rest) > 0 {
		sum := 0.0
		for _, item := range rest {
			sum += item.Weight
		}
		fmt.Fprintf(w, "%+8.2f  (%s)\n", sum, counted(len(rest), "weaker feature"))
	}
}
