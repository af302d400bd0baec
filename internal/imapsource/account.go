package imapsource

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2/imapclient"

	"bayesmilter/internal/credentials"
)

// patience is how long the server may stay silent.
const patience = 2 * time.Minute

// An account is all that it takes to log in.
type account struct {
	address  string // host:port
	user     string
	password string
	startTLS bool
	tls      *tls.Config
}

func newAccount(s Settings) (*account, error) {
	// No error here repeats the address, in case it holds a password.
	u, err := url.Parse(s.URL)
	if err != nil || (u.Scheme != "imaps" && u.Scheme != "imap") || u.Hostname() == "" || u.User.Username() == "" {
		return nil, errors.New("--imap takes imaps://USER@HOST[:PORT], or imap://USER@HOST[:PORT] for STARTTLS")
	}
	if _, ok := u.User.Password(); ok {
		return nil, errors.New("--imap holds a password, which every user of this machine can see: put it in --imap-password-file")
	}
	if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("--imap ends with the host: name folders with --imap-spam and --imap-ham")
	}
	a := &account{
		user:     u.User.Username(),
		startTLS: u.Scheme == "imap",
		tls:      &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12},
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"imaps": "993", "imap": "143"}[u.Scheme]
	}
	a.address = net.JoinHostPort(strings.ToLower(u.Hostname()), port)
	if s.PasswordFile == "" {
		return nil, errors.New("--imap needs --imap-password-file")
	}
	if a.password, err = credentials.Password(s.PasswordFile); err != nil {
		return nil, fmt.Errorf("--imap-password-file: %w", err)
	}
	if s.CAFile != "" {
		if a.tls.RootCAs, err = credentials.Authorities(s.CAFile); err != nil {
			return nil, fmt.Errorf("--imap-ca-file: %w", err)
		}
	}
	return a, nil
}

// login returns a session that ends when ctx does.
func (a *account) login(ctx context.Context) (*imapclient.Client, error) {
	dialer := net.Dialer{Timeout: 30 * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", a.address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	client, err := a.secure(ctx, impatientConn{conn})
	if err != nil {
		return nil, explainTLS(err)
	}
	if err := client.Login(a.user, a.password).Wait(); err != nil {
		// Some servers quote the command that they refuse.
		return nil, fmt.Errorf("logging in as %s: %s", a.user, strings.ReplaceAll(err.Error(), a.password, "…"))
	}
	return client, nil
}

func (a *account) secure(ctx context.Context, conn net.Conn) (*imapclient.Client, error) {
	if !a.startTLS {
		secured := tls.Client(conn, a.tls)
		if err := secured.HandshakeContext(ctx); err != nil {
			return nil, err
		}
		return imapclient.New(secured, nil), nil
	}
	client, err := imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: a.tls})
	if err == nil {
		// The handshake happens on first use, and its error says more than a failed login's.
		err = client.Noop().Wait()
	}
	if err != nil {
		return nil, fmt.Errorf("STARTTLS: %w", err)
	}
	return client, nil
}

func explainTLS(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w; if the site has its own authority or a self-signed certificate, give it as --imap-ca-file", err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fmt.Errorf("%w; for a port that takes STARTTLS, write imap://", err)
	}
	return err
}

// An impatientConn gives up on a silent server. The client library would wait
// for the start of a response for ever, and a cron job with it.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
