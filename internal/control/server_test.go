package control

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"testing"

	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

func TestACallEndsWhenItsCommandIsInterrupted(t *testing.T) {
	command, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	endless := call("endless", func(_ *site.Site, ctx context.Context, _ site.None) (site.None, error) {
		interrupt()
		<-ctx.Done()
		ended <- ctx.Err()
		return site.None{}, ctx.Err()
	})
	socket := filepath.Join(testenv.Dir(t), "control.sock")
	listener := testenv.Must(net.Listen("unix", socket))
	go server{log: slog.New(slog.DiscardHandler), calls: []handler{endless}}.serve(t.Context(), listener)

	if _, err := endless.Do(command, testenv.Must(Dial(socket)), site.None{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the command got the error %v", err)
	}
	testenv.Eventually(t, "the call to end", func() bool { return len(ended) == 1 })
}
