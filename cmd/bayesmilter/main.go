// Bayesmilter is a spam filter for Postfix that reads Chinese and English mail
// and learns from its site. Run it with --help for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"bayesmilter/internal/plain"
)

func main() {
	root := newRootCommand()
	cmd, _, _ := root.Find(os.Args[1:])
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		// Only the two servers have work to finish. Another command gets a
		// moment to tidy up, for it may be stuck reading a pipe.
		if cmd == nil || cmd.Name() != "serve" && cmd.Name() != "helper" {
			time.Sleep(2 * time.Second)
			os.Exit(1)
		}
	})
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bayesmilter:", plain.Text(err.Error()))
		os.Exit(1)
	}
}
