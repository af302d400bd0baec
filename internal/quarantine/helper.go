package quarantine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httputil"
	"os"
	"strings"
	"sync"
	"time"

	"bayesmilter/internal/config"
)

// The helper's protocol: the client sends one line, a verb and its IDs. It
// gets a mail's content in the chunks of RFC 9112 section 7.1, empty unless the
// verb is show, and then one reply in JSON. The reply comes last so that it can
// vouch for the content: a stream that is cut anywhere has none. While the
// helper works it sends a space each second, which tells it from one that hangs.
const (
	maxBatch      = 500 // IDs in a request
	maxRequest    = 20 << 10
	helperTimeout = time.Minute
	helperSilence = 5 * time.Second
)

type reply struct {
	answer
	Error       string
	NotFound    bool
	Unavailable bool
}

// ServeHelper answers requests until ctx ends or, unless idle is 0, until none
// has come for that long. It must run as root. Who may ask is settled by the
// permissions of the socket.
//
// It reads the config for each request. So a broken one fails only that request,
// where a helper that would not start would make systemd give up the socket.
func ServeHelper(ctx context.Context, l *net.UnixListener, configPath string, idle time.Duration, log *slog.Logger) error {
	defer context.AfterFunc(ctx, func() { l.Close() })()
	var running sync.WaitGroup
	defer running.Wait()
	for {
		if idle > 0 {
			_ = l.SetDeadline(time.Now().Add(idle)) // Accept reports a closed listener
		}
		conn, err := l.Accept()
		switch {
		case err == nil:
			// A release that has begun is finished, also when we are told to stop.
			running.Go(func() { serveRequest(context.WithoutCancel(ctx), conn, configPath, log) })
		case ctx.Err() != nil || errors.Is(err, os.ErrDeadlineExceeded):
			return nil
		default:
			return err
		}
	}
}

func serveRequest(ctx context.Context, conn net.Conn, configPath string, log *slog.Logger) {
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	req, unread := readRequest(conn)
	content := httputil.NewChunkedWriter(conn)
	work := func() (r reply) {
		cfg, err := config.Load(configPath)
		if err = cmp.Or(unread, err); err == nil {
			r.answer, err = keeperOf(cfg).answer(ctx, req, content)
		}
		if err != nil {
			r.Error, r.NotFound, r.Unavailable = err.Error(), errors.Is(err, ErrNotFound), errors.Is(err, ErrUnavailable)
			log.Warn("request failed", "verb", req.verb, "args", req.args, "error", err)
		} else if req.verb == verbRelease || req.verb == verbDelete {
			log.Info("request done", "verb", req.verb, "args", req.args)
		}
		return r
	}
	if req.verb == verbShow {
		shown := work()
		work = func() reply { return shown }
	}
	// This fails if the client has given up, and then its request is dropped.
	if content.Close() == nil {
		_ = json.NewEncoder(conn).Encode(withHeartbeat(conn, work)) // a client that has gone needs no reply
	}
}

func withHeartbeat(conn io.Writer, work func() reply) reply {
	done := make(chan reply)
	go func() { done <- work() }()
	for beat := time.Tick(time.Second); ; {
		select {
		case r := <-done:
			return r
		case <-beat:
			_, _ = io.WriteString(conn, " ") // work that has begun is finished, client or not
		}
	}
}

func readRequest(conn io.Reader) (request, error) {
	line, err := bufio.NewReader(io.LimitReader(conn, maxRequest)).ReadString('\n')
	if err != nil {
		return request{}, fmt.Errorf("a request is one line of at most %d bytes", maxRequest)
	}
	name, args, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	return request{verb(name), args}, nil
}

type helperClient struct {
	socket  string
	silence time.Duration // for how long the helper may say nothing
}

// An impatientReader gives each read a deadline of its own.
type impatientReader struct {
	conn    net.Conn
	silence time.Duration
}

func (r impatientReader) Read(p []byte) (int, error) {
	_ = r.conn.SetReadDeadline(time.Now().Add(r.silence)) // Read reports a closed connection
	return r.conn.Read(p)
}

func (c helperClient) answer(ctx context.Context, req request, content io.Writer) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", c.socket)
	if err != nil {
		return answer{}, fmt.Errorf("%w: that takes root, or the helper (bayesmilter-helper.socket): %w", ErrUnavailable, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	var r reply
	if _, err = fmt.Fprintf(conn, "%s %s\n", req.verb, req.args); err == nil {
		r, err = readReply(impatientReader{conn, c.silence}, content)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return answer{}, ErrHelperSilent
	case err != nil:
		return answer{}, fmt.Errorf("%w: its helper gave no whole answer: %w", ErrUnavailable, err)
	case r.NotFound:
		return answer{}, ErrNotFound
	case r.Unavailable:
		return answer{}, fmt.Errorf("%w%s", ErrUnavailable, strings.TrimPrefix(r.Error, ErrUnavailable.Error()))
	case r.Error != "":
		return r.answer, errors.New(r.Error)
	}
	return r.answer, nil
}

func readReply(conn io.Reader, content io.Writer) (r reply, err error) {
	in := bufio.NewReader(conn) // shared, so that the chunks' reader takes nothing of the reply
	if _, err = io.Copy(content, httputil.NewChunkedReader(in)); err == nil {
		err = json.NewDecoder(in).Decode(&r)
	}
	return r, err
}
