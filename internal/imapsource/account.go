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

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-sasl"

	"bayesmilter/internal/credentials"
)

// patience is how long the server may stay silent.
const patience = 2 * time.Minute

// An account is all that it takes to log in.
type account struct {
	address  string // host:port
	user     string
	secret   string // the password or the token
	oauth    bool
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
	flag, file := "--imap-password-file", s.PasswordFile
	if a.oauth = s.TokenFile != ""; a.oauth {
		flag, file = "--imap-token-file", s.TokenFile
	}
	if a.oauth == (s.PasswordFile != "") {
		return nil, errors.New("--imap needs --imap-password-file or --imap-token-file, and not both")
	}
	if a.secret, err = credentials.Password(file); err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if a.oauth {
		if a.secret = strings.TrimPrefix(strings.TrimSpace(a.secret), "Bearer "); strings.ContainsAny(a.secret, "{\" ") {
			return nil, fmt.Errorf("%s: %s must hold the access token alone, not the JSON around it", flag, file)
		}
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
	if err := a.authenticate(client); err != nil {
		// Some servers quote the command that they refuse.
		return nil, fmt.Errorf("logging in as %s: %s", a.user, strings.ReplaceAll(err.Error(), a.secret, "…"))
	}
	// 163.com and 126.com open no folder for a client that has not named itself
	// (RFC 2971). Servers that do not know the command lose nothing by refusing it.
	_, _ = client.ID(&imap.IDData{Name: "bayesmilter"}).Wait()
	return client, nil
}

func (a *account) authenticate(client *imapclient.Client) error {
	if !a.oauth {
		return client.Login(a.user, a.secret).Wait()
	}
	var mechanism sasl.Client = xoauth2{a.user, a.secret}
	switch caps := client.Caps(); {
	case caps.Has(imap.AuthCap("XOAUTH2")):
	case caps.Has(imap.AuthCap(sasl.OAuthBearer)):
		mechanism = sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: a.user, Token: a.secret})
	default:
		return errors.New("the server takes no OAuth token: use --imap-password-file")
	}
	if err := client.Authenticate(mechanism); err != nil {
		return fmt.Errorf("%w; a token lasts about an hour, so it may have expired", err)
	}
	return nil
}

// xoauth2 is the forerunner of OAUTHBEARER, and all that Microsoft 365 takes.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next is only called with the details of a refusal.
func (xoauth2) Next(challenge []byte) ([]byte, error) {
	return nil, fmt.Errorf("the token was refused: %q", challenge)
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
