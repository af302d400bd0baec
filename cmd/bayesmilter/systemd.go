package main

import (
	"github.com/spf13/cobra"

	"bayesmilter/internal/daemon"
)

func newGeneratorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "systemd-generator DIR",
		Short:  "Write the drop-ins that make the systemd units agree with the config",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			return daemon.WriteUnits(args[0], cfg)
		},
	}
}
