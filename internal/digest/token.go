package digest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"bayesmilter/internal/quarantine"
	"bayesmilter/model/statedir"
)

const (
	keyFile = "digest.key"
	keySize = 32

	issuerLength    = 8  // in hexadecimal digits
	signatureLength = 24 // 96 bits

	// digestLife is for how long a digest may be on its way.
	digestLife = 7 * day
)

// A key signs a host's tokens. It never leaves the host.
type key []byte

func readKey(dir string) (key, error) {
	path := filepath.Join(dir, keyFile)
	k, err := os.ReadFile(path)
	if err == nil && len(k) != keySize {
		err = fmt.Errorf("%s is damaged; delete it and %s, and the next digest brings new links", path, ledgerFile)
	}
	return k, err
}

func readOrMakeKey(dir string) (key, error) {
	k, err := readKey(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return k, err
	}
	file, err := statedir.Replace(filepath.Join(dir, keyFile))
	if err != nil {
		return nil, err
	}
	defer file.Discard()
	k = make(key, keySize)
	_, _ = rand.Read(k) // it never fails
	if _, err := file.Write(k); err != nil {
		return nil, err
	}
	return k, file.Commit()
}

func (k key) sign(parts ...string) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(mac.Sum(nil))[:signatureLength]
}

// issuer names the key in its tokens.
func (k key) issuer() string { return k.sign("issuer")[:issuerLength] }

// A token is written ISSUER-ID-SIGNATURE. The signature is an HMAC that also
// covers the token's purpose and the mailbox that it is for.
type token struct{ Issuer, ID, Signature string }

var tokenForm = regexp.MustCompile(fmt.Sprintf(`\b([0-9a-f]{%d})-([0-9A-Za-z]{6,32})-([0-9a-f]{%d})\b`, issuerLength, signatureLength))

// findToken returns the first token in a header's value.
func findToken(value string) (token, bool) {
	parts := tokenForm.FindStringSubmatch(value)
	if parts == nil {
		return token{}, false
	}
	return token{parts[1], parts[2], parts[3]}, true
}

func (t token) String() string { return t.Issuer + "-" + t.ID + "-" + t.Signature }

func (t token) equal(other token) bool { return hmac.Equal([]byte(t.String()), []byte(other.String())) }

// releaseToken releases one mail to one mailbox. It is good once, since after
// that the mail is no longer held for the mailbox.
func (k key) releaseToken(m quarantine.Mail, mailbox string) token {
	return token{k.issuer(), m.ID, k.sign("release", m.ID, m.VerdictID, mailbox)}
}

// digestToken goes into a digest's Message-ID. It lets the digest, which quotes
// spam, pass our own milter on its way to that mailbox.
func (k key) digestToken(sent time.Time, mailbox string) token {
	id := strconv.FormatInt(sent.UnixMilli(), 10)
	return token{k.issuer(), id, k.sign("digest", id, mailbox)}
}

func (k key) isDigestToken(t token, mailbox string, now time.Time) bool {
	millis, err := strconv.ParseInt(t.ID, 10, 64)
	sent := time.UnixMilli(millis)
	return err == nil && now.Sub(sent).Abs() < digestLife && t.equal(k.digestToken(sent, mailbox))
}
