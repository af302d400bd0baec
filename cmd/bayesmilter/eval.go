package main

import (
	"errors"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
	"bayesmilter/internal/eval"
)

func newEvalCommand(a *app) *cobra.Command {
	var opts eval.Options
	var scores, report string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "eval SOURCES",
		Short: "Measure accuracy on mail that is already sorted",
		Long: `Measure accuracy on mail that is already sorted. By default it drops duplicates,
trains on the older 80% and tests on the newer. It uses the config's feature
settings and tag threshold, and neither reads nor changes the site's model.
The manual's evaluating.md has further flags, for research.`,
		Example: `  bayesmilter eval --ham ~/Maildir --spam ~/Maildir/.Junk --report report.html
  bayesmilter eval --csv messages.csv --folds 5`,
		Args: noBareSources,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			if err := eval.CheckOutputs(opts.Sources, scores, report); err != nil {
				return err
			}
			result, err := evaluate(cmd, cfg, opts)
			if err != nil {
				return err
			}
			err = errors.Join(
				eval.Save(scores, func(w io.Writer) error { return eval.WriteScores(w, result.Rows) }),
				eval.Save(report, result.WriteReport))
			if asJSON {
				return errors.Join(err, printJSON(cmd.OutOrStdout(), result))
			}
			return errors.Join(err, result.WriteText(cmd.OutOrStdout()))
		},
	}
	addMethodFlags(cmd, &opts, 1, false)
	f := cmd.Flags()
	f.Var(&opts.TestShare, "test-share", "how much of the mail to test on")
	f.IntVar(&opts.Mislabel, "mislabel", 0, "with --online, give every `N`th lesson the wrong label")
	f.IntVar(&opts.MistakesAfter, "mistakes-after", 0, "with --online, teach `N` of each class and then only mistakes")
	f.BoolVar(&opts.Compare, "compare", false, "also measure textbook Bayes on presence, counts and TF-IDF")
	f.IntVar(&opts.Worst, "worst", 5, "explain the worst `N` mistakes of each class")
	f.StringVar(&scores, "scores", "", "write a \"spam|ham SCORE\" line a tested message to `FILE`")
	f.StringVar(&report, "report", "", "write an HTML page with charts to `FILE`")
	f.BoolVar(&asJSON, "json", false, "print the figures as JSON")
	hideFlags(cmd, "test-share", "mislabel", "mistakes-after", "compare", "scores")
	return cmd
}

// addMethodFlags adds the flags that say how scores are held out.
func addMethodFlags(cmd *cobra.Command, opts *eval.Options, folds int, starter bool) {
	addSourceFlags(cmd, &opts.Sources)
	opts.Split, opts.TestShare = eval.Auto, 0.2
	f := cmd.Flags()
	f.SortFlags = false
	f.Var(&opts.Split, "split", "hold mail out by time, sender, subject or random; auto is time if there are dates")
	f.IntVar(&opts.Folds, "folds", folds, "test `N` models, each on another part; by time, each on the part after its training")
	f.Uint64Var(&opts.Seed, "seed", 1, "`NUMBER` that draws the random and grouped splits")
	f.BoolVar(&opts.Starter, "starter", starter, "score with the starter model too, as a site does")
	f.BoolVar(&opts.Online, "online", false, "do not split: score each message and then learn it")
	f.IntVar(&opts.Skip, "skip", 0, "with --online, leave the first `N` messages out of the figures")
	hideFlags(cmd, "seed", "online", "skip")
}

func evaluate(cmd *cobra.Command, cfg *config.Config, opts eval.Options) (*eval.Result, error) {
	given := cmd.Flags().Changed
	switch {
	case opts.Sources.Empty():
		return nil, errNoSources
	case opts.Online && (given("split") || given("folds") || given("test-share")):
		return nil, errors.New("--online tests every message, so it takes no --split, --folds or --test-share")
	case opts.Folds > 1 && given("test-share"):
		return nil, errors.New("--folds makes equal parts, so it takes no --test-share")
	}
	opts.Reading, opts.Features, opts.Tag = cfg.Reading, cfg.Features, cfg.Policy.Thresholds.SpamLine()

	// The heap is mostly features, which hold no pointers and cost little to
	// collect around. The default would let it grow to twice their size.
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	var meter eval.Meter
	defer showProgress(cmd, "Measuring", meter.Progress)()
	return eval.Run(cmd.Context(), opts, &meter)
}
