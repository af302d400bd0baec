package config

import (
	"errors"
	"strings"

	"bayesmilter/internal/policy"
)

// Quarantine says who hears of held mail, and how long it is kept.
type Quarantine struct {
	DigestFrom     string // "" sends no digest
	DigestLanguage string // "en" or "zh"
	KeepDays       int    // after a digest has listed it; 0 is for ever
}

func digestSender(s string) (string, error) {
	address, err := policy.ParseRecipient(s)
	if err != nil || !strings.Contains(address, "@") {
		return "", errors.New("write one address that your Postfix accepts, without a name or an +extension, like postmaster@example.org")
	}
	return address, nil
}

func (q Quarantine) check(f *file) error {
	if q.KeepDays > 0 && q.DigestFrom == "" {
		return f.errorAt(key{"quarantine", "keep_days"}, errors.New("only mail that a digest has listed is deleted; set digest_from too"))
	}
	return nil
}
