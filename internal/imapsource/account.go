package imapsource

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2/imapclient"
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
	if a.password, err = readPassword(s.PasswordFile); err != nil {
		return nil, err
	}
	if s.CAFile != "" {
		if a.tls.RootCAs, err = readAuthorities(s.CAFile); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func readPassword(path string) (string, error) {
	if path == "" {
		return "", errors.New("--imap needs --imap-password-file")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("--imap-password-file: %w", err)
	}
	// Spaces may be part of a password. What editors add around a line is not.
	password := strings.Trim(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	if password == "" || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("--imap-password-file: %s must hold the password alone, on one line", path)
	}
	return password, nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--imap-ca-file: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--imap-ca-file: %s holds no certificate in PEM form", path)
	}
	return pool, nil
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
