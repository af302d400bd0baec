package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// withOwnModel opens the model in this process even if a daemon runs, for work
// that reads every lesson and would slow its mail.
func (a *app) withOwnModel(cmd *cobra.Command, use func(*learner.Learner) error) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	s, err := site.Open(cmd.Context(), cfg, site.Read, commandLog(cmd))
	if err != nil {
		return err
	}
	defer s.Close()
	if s.Learner().Live().Pooled().Totals().Lessons == [2]int64{} {
		return errors.New("there are no lessons yet, and the starter model has no names for its features: `train` first")
	}
	return use(s.Learner())
}

func newTopCommand(a *app) *cobra.Command {
	var n int
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "top",
		Short:   "Show the features that speak most for spam and for ham",
		Example: "  bayesmilter model top -n 50",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if n < 1 || n > 10000 {
				return errors.New("-n must be from 1 to 10000; `model export --tsv` gives every feature")
			}
			return a.withOwnModel(cmd, func(l *learner.Learner) error {
				top, err := l.Top(cmd.Context(), n)
				if err != nil {
					return err
				}
				w := cmd.OutOrStdout()
				if asJSON {
					return printJSON(w, map[model.Label][]learner.Feature{model.Spam: top[model.Spam], model.Ham: top[model.Ham]})
				}
				for _, label := range []model.Label{model.Spam, model.Ham} {
					fmt.Fprintf(w, "%8s %7s %7s  for %s\n", "weight", "in spam", "in ham", label)
					for _, f := range top[label] {
						fmt.Fprintf(w, "%+8.2f %7d %7d  %s\n", f.Weight, f.Spam, f.Ham, plain.Line(f.Name))
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().IntVarP(&n, "number", "n", 20, "show `N` features for each class")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func exportWeights(a *app, cmd *cobra.Command, path string) error {
	return a.withOwnModel(cmd, func(l *learner.Learner) error {
		write := func(to io.Writer) error {
			w := bufio.NewWriter(to)
			fmt.Fprintln(w, "feature\tweight\tspam\tham")
			err := l.Features(cmd.Context(), func(f learner.Feature) error {
				_, err := fmt.Fprintf(w, "%s\t%.4f\t%d\t%d\n", plain.Cell(f.Name), f.Weight, f.Spam, f.Ham)
				return err
			})
			return errors.Join(err, w.Flush())
		}
		if path == "-" {
			return write(cmd.OutOrStdout())
		}
		f, err := statedir.Export(path)
		if err != nil {
			return err
		}
		defer f.Discard()
		if err := write(f); err != nil {
			return err
		}
		return f.Commit()
	})
}
