package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"bayesmilter/internal/bench"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

type benchFlags struct {
	sources          corpus.Sources
	milter, smtp, to string
	options          bench.Options
	json             bool
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench --milter ADDRESS|--smtp HOST:PORT SOURCES",
		Short: "Measure the speed of a milter on this machine",
		Long: `Send mail to any milter on this machine, as Postfix would, with a new connection
for each message, and print the rate and the time that a message takes. The
filter treats it as real mail, so its log and history fill up: use a trial one.

With --smtp the mail goes through a Postfix on this machine, which really
delivers it to --to. Run that with and without a milter to see what it adds.`,
		Example: `  bayesmilter bench --milter inet:127.0.0.1:8897 --index corpus/index
  bayesmilter bench --milter unix:/tmp/other.sock --ham inbox.mbox --duration 30s --json
  bayesmilter bench --smtp 127.0.0.1:2525 --to sink@example.org --ham inbox.mbox --connections 1`,
		Hidden: true,
		Args:   noBareSources,
		RunE:   func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	addSourceFlags(cmd, &f.sources)
	flags := cmd.Flags()
	flags.StringVar(&f.milter, "milter", "", "the milter's `ADDRESS`: inet:127.0.0.1:PORT or unix:PATH")
	flags.StringVar(&f.smtp, "smtp", "", "the `HOST:PORT` of a mail server on loopback")
	flags.StringVar(&f.to, "to", "", "the `RECIPIENT` of all mail sent with --smtp")
	flags.IntVar(&f.options.Connections, "connections", 8, "how many messages are under way at once")
	flags.DurationVar(&f.options.Duration, "duration", 10*time.Second, "how long to send")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	hideFlags(cmd, "csv", "encoding")
	return cmd
}

func (f *benchFlags) target() (bench.Target, error) {
	switch {
	case (f.milter == "") == (f.smtp == ""):
		return nil, errors.New("name one target, with --milter or with --smtp")
	case (f.smtp == "") != (f.to == ""):
		return nil, errors.New("--smtp and --to go together")
	case f.smtp != "":
		return bench.SMTP(f.smtp, f.to)
	default:
		return bench.Milter(f.milter)
	}
}

func (f *benchFlags) run(cmd *cobra.Command) error {
	target, err := f.target()
	if err != nil {
		return err
	}
	if err := f.options.Validate(); err != nil {
		return err
	}
	if f.sources.Empty() || len(f.sources.CSV) > 0 {
		return errors.New("name whole messages, not a table, with --spam, --ham or --index")
	}
	mail, err := corpus.Open(f.sources, mime.Options{})
	if err != nil {
		return err
	}
	messages, whole, err := bench.Load(mail.Raw(cmd.Context()), target)
	if err != nil {
		return err
	}
	if !whole {
		fmt.Fprintf(cmd.ErrOrStderr(), "Sending only the first %s of the mail.\n", humanize.IBytes(bench.MaxMail))
	}
	result, err := bench.Run(cmd.Context(), messages, f.options)
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(cmd.OutOrStdout(), result)
	}
	printBench(cmd.OutOrStdout(), result)
	return nil
}

func printBench(w io.Writer, r bench.Result) {
	fmt.Fprintf(w, "Sent     %d messages in %.1f s, %d at a time; %d were refused\n", r.Messages, r.Seconds, r.Connections, r.Refused)
	fmt.Fprintf(w, "Rate     %.0f messages a second\n", r.PerSecond)
	fmt.Fprintf(w, "Latency  p50 %.2f ms, p99 %.2f ms, mean %.2f ms, longest %.2f ms\n", r.P50MS, r.P99MS, r.MeanMS, r.MaxMS)
}
