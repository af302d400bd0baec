package personal

// Owners returns the users whose reports count for mail to some recipients.
func (us *Users) Owners(recipients []string) (owners []string) {
	readers, _ := us.readers(recipients)
	for _, r := range readers {
		owners = append(owners, r.owners...)
	}
	return owners
}

// Junked reports whether the recipient has reported this message, its sender or its list as spam.
func (r Result) Junked() bool { return r.cause != "" && r.Own > 0 }
