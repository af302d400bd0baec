package main

import (
	"errors"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/imapsource"
	"bayesmilter/internal/training"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// imapFlags are the flags of train that name IMAP folders.
type imapFlags struct {
	imapsource.Settings
	fromStart bool
}

func (i *imapFlags) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&i.URL, "imap", "", "read from the account at `URL`: imaps://USER@HOST[:PORT], or imap://... for STARTTLS")
	f.StringArrayVar(&i.Spam, "imap-spam", nil, "IMAP `FOLDER` of spam (repeatable)")
	f.StringArrayVar(&i.Ham, "imap-ham", nil, "IMAP `FOLDER` of good mail (repeatable)")
	f.StringVar(&i.PasswordFile, "imap-password-file", "", "`FILE` that holds the account's password")
	f.StringVar(&i.TokenFile, "imap-token-file", "", "`FILE` that holds an OAuth access token, in place of a password")
	f.StringVar(&i.CAFile, "imap-ca-file", "", "trust the certificates in `FILE` and not the system's")
	f.BoolVar(&i.fromStart, "imap-from-start", false, "read the folders in full, and not from where the last run stopped")
}

func (i *imapFlags) given() bool {
	return i.URL+i.PasswordFile+i.TokenFile+i.CAFile != "" || len(i.Spam)+len(i.Ham) > 0 || i.fromStart
}

var errIMAPAndFiles = errors.New("--imap does not go with --spam, --ham, --index or --csv: name IMAP folders with --imap-spam and --imap-ham, and give files in a run of their own")

func (i *imapFlags) train(cmd *cobra.Command, client *control.Client, reading mime.Options, candidate bool) error {
	ctx := cmd.Context()
	source, err := imapsource.Open(i.Settings, reading)
	if err == nil && !i.fromStart {
		err = training.LoadBookmarks(ctx, client, source)
	}
	if err != nil {
		return err
	}
	err = allowNothingNew(cmd, train(cmd, client, source.Items(ctx), source.Progress, model.ByImport, candidate))
	if err != nil || candidate { // a candidate may be discarded, and its lessons with it
		return err
	}
	return training.SaveBookmarks(ctx, client, source)
}
