package control

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"reflect"
	"testing"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

func TestACallEndsWhenItsCommandIsInterrupted(t *testing.T) {
	command, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	endless := reflect.ValueOf(func(ctx context.Context, _ site.None) (site.None, error) {
		interrupt()
		<-ctx.Done()
		ended <- ctx.Err()
		return site.None{}, ctx.Err()
	})
	socket := filepath.Join(testenv.Dir(t), "control.sock")
	listener := testenv.Must(net.Listen("unix", socket))
	go server{log: slog.New(slog.DiscardHandler), calls: calls{nameOf((*learner.Learner).Discard): endless}}.serve(t.Context(), listener)

	if _, err := Call(command, testenv.Must(Dial(socket)), (*learner.Learner).Discard, site.None{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the command got the error %v", err)
	}
	testenv.Eventually(t, "the call to end", func() bool { return len(ended) == 1 })
}
