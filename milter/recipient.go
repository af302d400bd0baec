package milter

// A RecipientCheck is asked at each RCPT TO of an SMTP session, with the envelope
// so far. It returns the SMTP reply that refuses or defers that recipient, or "".
type RecipientCheck func(m *Message, recipient string) (reply string)
