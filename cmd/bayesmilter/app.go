package main

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"bayesmilter/internal/config"
	"bayesmilter/internal/control"
	"bayesmilter/internal/site"
)

// app holds the flags that all commands share.
type app struct {
	configPath string
}

func (a *app) config() (*config.Config, error) { return config.Load(a.configPath) }

// withSite calls use with a client of the daemon, or if none runs, of the state itself.
func (a *app) withSite(cmd *cobra.Command, access site.Access, use func(*control.Client) error) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	client, err := control.Connect(cmd.Context(), cfg, access, commandLog(cmd))
	if err != nil {
		return err
	}
	return errors.Join(use(client), client.Close())
}

// ask makes one call to the site.
func ask[Part control.Part, Request, Reply any](a *app, cmd *cobra.Command, access site.Access, call control.Method[Part, Request, Reply], request Request) (reply Reply, err error) {
	err = a.withSite(cmd, access, func(client *control.Client) error {
		reply, err = control.Call(cmd.Context(), client, call, request)
		return err
	})
	return reply, err
}

// commandLog is for the few things that opening the state may have to say.
func commandLog(cmd *cobra.Command) *slog.Logger { return newLog(cmd.ErrOrStderr(), false) }

func newLog(w io.Writer, timed bool) *slog.Logger {
	if timed {
		return slog.New(slog.NewTextHandler(w, nil))
	}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
}

// printJSON writes a value on one line.
func printJSON[T any](w io.Writer, value T) error { return json.NewEncoder(w).Encode(value) }

// printJSONLines writes each value on a line of its own.
func printJSONLines[T any](w io.Writer, values []T) error {
	for _, value := range values {
		if err := printJSON(w, value); err != nil {
			return err
		}
	}
	return nil
}
