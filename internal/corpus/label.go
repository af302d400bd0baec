package corpus

import (
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"bayesmilter/model"
)

// parseLabel reads a label as tables and indexes spell it.
func parseLabel(cell string) (model.Label, bool) {
	if len(cell) > maxNameBytes {
		return model.Ham, false
	}
	cell = fold(cell)
	if number, err := strconv.ParseFloat(cell, 64); err == nil { // programs write 1.0 and 1.0e+00
		cell = strconv.FormatFloat(number, 'g', -1, 64)
	}
	switch cell {
	case "spam", "junk", "1", "1,0", "true", "yes", "是", "垃圾", "垃圾邮件", "垃圾郵件", "垃圾短信":
		return model.Spam, true
	case "ham", "not spam", "not_spam", "not-spam", "non-spam", "non_spam", "nonspam", "0", "0,0", "false", "no", "否",
		"正常", "正常邮件", "正常郵件", "正常短信", "非垃圾":
		return model.Ham, true
	}
	return model.Ham, false
}

// maxNameBytes is more than any label or column name takes, padding included.
const maxNameBytes = 100

// fold removes the differences that a person does not see as such.
func fold(cell string) string {
	return strings.ToLower(strings.Join(strings.Fields(width.Fold.String(cell)), " "))
}

// quote shows the start of a value in an error.
func quote(value string) string {
	const shown = 40
	if runes := []rune(value); len(runes) > shown {
		value = string(runes[:shown]) + "…"
	}
	return strconv.Quote(value)
}
