package policy

// Mailbox returns the one spelling of an address or login: in lower case,
// without brackets or +extension, and with its domain in ASCII.
func Mailbox(address string) string { return readAddress(address).mailbox() }
