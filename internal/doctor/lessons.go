package doctor

// lessons finds what threatens the stored lessons.
func (e *exam) lessons() (found []Finding) {
	if text := e.Status.DiskFull; text != "" {
		found = append(found, Finding{Level: Problem, Text: "Mail is still scored, but " + text + ".", Note: "Make room on that disk."})
	}
	if text := e.Status.LostLessons; text != "" {
		found = append(found, Finding{Level: Problem, Text: text + "."})
	}
	if text := e.Status.OverCap; text != "" {
		found = append(found, Finding{Level: Advice, Text: "The lessons may grow without limit, as " + text + "."})
	}
	return found
}
