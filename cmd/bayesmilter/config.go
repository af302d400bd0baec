package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
	"bayesmilter/internal/plain"
)

func newConfigCheckCommand(a *app) *cobra.Command {
	var effective bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the config file, and say what it does",
		Long: `Check the config file, with the word lists, groups and files that it names.
A fault is reported with its line and a remedy, and the exit status is not 0.`,
		Example: `  bayesmilter config check && bayesmilter reload
  bayesmilter --config new.toml config check --print`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Check(a.configPath)
			if err != nil {
				return err
			}
			if effective {
				fmt.Fprint(cmd.OutOrStdout(), cfg.Effective())
			} else {
				printConfig(cmd.OutOrStdout(), cfg)
			}
			for _, note := range cfg.Notes() {
				fmt.Fprintln(cmd.ErrOrStderr(), "Note:", note)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&effective, "print", false, "print every key with its effective value, as TOML")
	return cmd
}

func printConfig(w io.Writer, cfg *config.Config) {
	if cfg.Path == "" {
		fmt.Fprintf(w, "There is no %s, so the defaults apply.\n", config.DefaultPath)
	} else {
		fmt.Fprintf(w, "%s is OK.\n", plain.Line(cfg.Path))
	}
	row := func(name, value string) { fmt.Fprintf(w, "  %-11s %s\n", name, plain.Line(value)) }
	p, t := &cfg.Policy, cfg.Policy.Thresholds
	row("listen", cmp.Or(cfg.Listen, "off: this node only takes reports"))
	row("state", cfg.StateDir)
	row("mode", p.Rollout())
	row("actions", t.Summary())
	if n := len(p.Recipients); n > 0 {
		row("recipients", fmt.Sprint(n, " with settings of their own"))
	}
	if n := p.Lists.Len(); n > 0 {
		row("lists", fmt.Sprint(n, " listed in this file"))
	}
	row("console", cmp.Or(cfg.Console.Listen, "off"))
	row("cluster", cmp.Or(cfg.Cluster.String(), "off"))
}
