// Package credentials reads the files that a login to another server needs: a
// password, and the authorities to trust.
package credentials

import (
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Password returns the one line that the file at path holds. No error quotes it.
func Password(path string) (string, error) {
	content, err := read(path)
	if err != nil {
		return "", err
	}
	// Spaces may be part of a password. What editors add around a line is not.
	password := strings.Trim(content, "\r\n")
	if password == "" || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("%s must hold the password alone, on one line", path)
	}
	return password, nil
}

// Authorities returns the PEM certificates in the file at path.
func Authorities(path string) (*x509.CertPool, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(content)) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pool, nil
}

func read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	content, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return content, err
}
