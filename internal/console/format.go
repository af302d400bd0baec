package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/evidence"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/report"
	"bayesmilter/model"
)

// functions are what templates can call. Every string from mail goes through
// line, which takes out what would reorder the text around it.
func (l *language) functions() template.FuncMap {
	edition := rand.Text()
	return template.FuncMap{
		"edition": func() string { return edition }, // makes browsers fetch the assets again after a restart

		"t":     l.T,
		"prose": prose,
		"line":  plain.Line,
		"join":  func(all []string) string { return plain.Line(strings.Join(all, ", ")) },

		"count":   count[int],
		"count64": count[int64],
		"percent": report.Percent,
		"share":   share,
		"score":   policy.FormatScore,
		"weight":  formatWeight,
		"size":    func(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) },
		"when":    when,
		"seconds": l.seconds,

		"action":    l.action,
		"label":     l.label,
		"list":      l.list,
		"source":    l.source,
		"defect":    evidence.Language(l.phrase).Defect,
		"limit":     evidence.Language(l.phrase).Limit,
		"objection": l.objection,
		"signal":    evidence.Language(l.phrase).Signal,
		"teacher":   l.teacher,
		"standing":  l.standing,
		"unix":      func(seconds int64) time.Time { return time.Unix(seconds, 0) },
		"suspended": func(l model.Lesson) bool { return l.State == model.Suspended },
		"unread":    unread,
		"why":       l.why,
		"origin":    l.origin,
	}
}

// prose escapes a message, and sets what stands between backquotes as code.
func prose(message string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(message), "`")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

func count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

func share(part, whole int) string { return report.Percent(float64(part) / float64(max(whole, 1))) }

func formatWeight(w float64) string { return fmt.Sprintf("%+.3f", w) }

func (l *language) seconds(s float64) string {
	switch {
	case s < 120:
		return l.T("%.0f s", s)
	case s < 2*3600:
		return l.T("%.0f min", s/60)
	}
	return l.T("%.0f h", s/3600)
}
