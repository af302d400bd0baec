package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
	"bayesmilter/internal/control"
	"bayesmilter/internal/mailstore"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

// mailboxFlags are the flags of train that name a whole mail store.
type mailboxFlags struct {
	roots             []string
	dryRun, fromStart bool
}

func (m *mailboxFlags) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&m.roots, "mailboxes", nil, "learn from every mailbox under `ROOT`, such as /var/vmail or /home (repeatable)")
	f.BoolVar(&m.dryRun, "dry-run", false, "with --mailboxes, show what would be learned, and change nothing")
	f.BoolVar(&m.fromStart, "from-start", false, "with --mailboxes, also read what earlier runs have read")
}

func (m *mailboxFlags) run(cmd *cobra.Command, a *app, candidate bool) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	access := site.Write
	if m.dryRun {
		access = site.Read
	}
	return a.withSite(cmd, access, func(client *control.Client) error { return m.train(cmd, client, cfg, candidate) })
}

func (m *mailboxFlags) train(cmd *cobra.Command, client *control.Client, cfg *config.Config, candidate bool) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	store, err := mailstore.Open(ctx, client, cfg, m.roots, m.fromStart)
	if err != nil {
		return err
	}
	stop := showProgress(cmd, "Looking", store.Progress)
	err = store.Survey(ctx)
	if stop(); err == nil && m.dryRun {
		err = store.WriteMailboxes(out)
	}
	if err != nil {
		return err
	}
	store.WriteSummary(out)
	if err := store.Check(); err != nil {
		return err
	}
	// The trial needs nothing of the site, and has the processors while learning waits for the disk.
	trial, cancel := context.WithCancel(ctx)
	defer cancel()
	measure := sync.OnceValues(func() (string, error) { return store.Accuracy(trial) })
	go func() { _, _ = measure() }()
	if m.dryRun {
		fmt.Fprintln(out, "This was a dry run: nothing was learned.")
	} else if err := learnStore(cmd, client, store, candidate); err != nil {
		return err
	}
	accuracy, err := measure()
	if err == nil && accuracy != "" {
		fmt.Fprintln(out, accuracy)
	}
	return err
}

func learnStore(cmd *cobra.Command, client *control.Client, store *mailstore.Store, candidate bool) error {
	ctx := cmd.Context()
	err := allowNothingNew(cmd, train(cmd, client, store.Items(ctx), store.Progress, model.ByImport, candidate))
	if err != nil || candidate { // a candidate may be discarded, and its lessons with it
		return err
	}
	sent, err := store.SeedCorrespondents(ctx)
	if err != nil {
		return fmt.Errorf("the mail is learned, but the Sent folders are not: %w", err)
	}
	if sent > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "The recipients of %s are now known as correspondents.\n", counted(sent, "sent message"))
	}
	return store.SaveBookmarks(ctx)
}
