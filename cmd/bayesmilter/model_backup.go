package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
	"bayesmilter/model"
)

func newExportCommand(a *app) *cobra.Command {
	var asTSV bool
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Write a full backup, or a table of weights",
		Long: `Write a full backup of the lessons, versions and edited lists, safely while the
daemon serves. With --tsv, or a FILE that ends in .tsv, write every feature's
weight instead, to stdout if there is no FILE. Both hold mail text, so the file
is made readable by its owner alone.`,
		Example: "  bayesmilter model export /var/backups/bayesmilter.db\n  bayesmilter model export --tsv weights.tsv",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := "-"
			if len(args) > 0 {
				path = args[0]
			}
			cfg, err := a.config()
			if err == nil {
				err = site.CheckExport(cfg.StateDir, path)
			}
			if err != nil {
				return err
			}
			if asTSV || strings.EqualFold(filepath.Ext(path), ".tsv") {
				return exportWeights(a, cmd, path)
			}
			if path == "-" {
				return errors.New("name the file to write the backup to")
			}
			store, err := model.OpenToRead(cfg.StateDir)
			if err != nil {
				return site.WithRemedy(err, cfg)
			}
			defer store.Close()
			damaged, err := store.Backup(path)
			if err != nil {
				return err
			}
			printDamaged(cmd.ErrOrStderr(), "an import will leave it out", damaged)
			head := store.Head()
			sound := head.Kept[model.Ham] + head.Kept[model.Spam] + head.Reports - int64(len(damaged))
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s, and read them back. It holds mail text: keep it private.\n", counted(sound, "lesson"), path)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asTSV, "tsv", false, "write feature, weight and lesson counts, which cannot be imported")
	return cmd
}

func newImportCommand(a *app) *cobra.Command {
	var candidate bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make the model that of a backup",
		Long: `Make the model that of a backup, as a new version. Lessons that the backup lacks
are suspended, so "model rollback" undoes it. In a cluster it changes every host:
one that has lost its lessons needs no import, and fetches them from the others.`,
		Example: "  bayesmilter model import /var/backups/bayesmilter.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withSite(cmd, site.Write, func(client *control.Client) error {
				backup, damaged, err := training.StageBackup(cmd.Context(), client, args[0])
				if err != nil {
					return err
				}
				printDamaged(cmd.ErrOrStderr(), "left out", damaged)
				return changeModelAt(a, client, cmd, (*learner.Learner).LoadBackup, learner.BackupLoad{Backup: backup, Candidate: candidate})
			})
		},
	}
	addCandidateFlag(cmd, &candidate)
	return cmd
}
