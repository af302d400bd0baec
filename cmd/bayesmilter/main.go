// Bayesmilter is a spam filter for Postfix that reads Chinese and English mail
// and learns from its site. Run it with --help for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"bayesmilter/internal/plain"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bayesmilter:", plain.Text(err.Error()))
		os.Exit(1)
	}
}
