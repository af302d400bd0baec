package milter_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"time"

	"bayesmilter/internal/milterclient"
	"bayesmilter/milter"
)

// This filter adds a digest of each message, which a sender cannot forge.
func Example() {
	server := milter.NewServer(func(m *milter.Message) milter.Scan {
		digest := sha256.New()
		return milter.Scan{
			Remove:  []string{"X-Digest"},
			Content: digest,
			Respond: func() (milter.Response, error) {
				value := fmt.Sprintf("%.4x from %s", digest.Sum(nil), m.Client)
				return milter.Response{Add: []milter.Header{{Name: "X-Digest", Value: value}}}, nil
			},
		}
	}, slog.Default())

	listener, err := milter.Listen("inet:127.0.0.1:0", 0, "")
	if err != nil {
		panic(err)
	}
	go func() { _ = server.Serve(listener) }()

	// Postfix's part.
	mail := milterclient.NewMail([]byte("Subject: Hello\n\nGood morning.\n"))
	result, err := milterclient.Send("inet:"+listener.Addr().String(), time.Minute, milterclient.Envelope{}, mail)
	fmt.Println(result.Header("X-Digest"), err)

	fmt.Println(server.Shutdown(context.Background()))
	// Output:
	// f593bb1b from 192.0.2.7 <nil>
	// <nil>
}
