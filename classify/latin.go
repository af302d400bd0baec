package classify

// Latin returns the Latin letter that one of another alphabet passes for, and any
// other character as it is.
func Latin(r rune) rune {
	if latin := latinFor()[r]; latin != 0 {
		return rune(latin)
	}
	return r
}
