package policy

// Mailbox returns the one spelling of an address or login: in lower case,
// without brackets or +extension, and with its domain in ASCII.
func Mailbox(address string) string { return readAddress(address).mailbox() }

// ThresholdsFor returns the mildest thresholds of the recipients'.
func (p *Policy) ThresholdsFor(recipients []string) Thresholds {
	_, thresholds, _ := p.audience(recipients)
	return thresholds
}
