package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release build.
var version string

func newRootCommand() *cobra.Command {
	a := new(app)
	root := &cobra.Command{
		Use:   "bayesmilter",
		Short: "A spam filter for Postfix that learns from your own mail",
		Example: `  bayesmilter serve
  bayesmilter train --mailboxes /var/vmail
  bayesmilter status
  bayesmilter explain message.eml`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "config `FILE` (default /etc/bayesmilter/bayesmilter.toml, if there is one)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	addGroup(root, "Run the filter:",
		newServeCommand(a),
		newStatusCommand(a),
		newReloadCommand(a),
		newDoctorCommand(a),
		parentCommand("config", "Check or change the config", newConfigCheckCommand(a), newConfigSetCommand(a)),
		newListsCommand(a),
	)
	addGroup(root, "Teach it:",
		newTrainCommand(a),
		newLearnCommand(a),
		newReportersCommand(a),
		newForgetCommand(a),
		newModelCommand(a),
	)
	addGroup(root, "Review its verdicts:",
		newConsoleCommand(a),
		newScanCommand(a),
		newExplainCommand(a),
		newHistoryCommand(a),
		newReviewCommand(a),
		newReportCommand(a),
		newQuarantineCommand(a),
	)
	addGroup(root, "Measure it:",
		newEvalCommand(a),
		newTuneCommand(a),
	)
	root.AddCommand(newGeneratorCommand(a), newReferenceCommand())
	root.AddCommand(researchCommands()...)
	return root
}

// researchCommands are hidden from the help. docs/evaluating.md lists them.
func researchCommands() []*cobra.Command {
	return []*cobra.Command{newBenchCommand(), newEvasionCommand(), newStarterCommand()}
}

func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// parentCommand returns a command that only holds others. Left to itself,
// cobra answers a mistyped one with the help text and success.
func parentCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}
