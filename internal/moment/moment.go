// Package moment reads times as people write them.
package moment

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Parse reads one end of a period as people write it: a time ago such as
// "90m", "12h", "7d" or "2w", or a date with or without a time, in the zone of
// now. As the end of a period, a bare date takes in the whole of that day.
func Parse(s string, now time.Time, end bool) (time.Time, error) {
	s = strings.ToUpper(strings.TrimSpace(s))
	for suffix, unit := range map[string]time.Duration{"S": time.Second, "M": time.Minute, "H": time.Hour, "D": 24 * time.Hour, "W": 7 * 24 * time.Hour} {
		if number, ok := strings.CutSuffix(s, suffix); ok {
			if n, err := strconv.ParseFloat(number, 64); err == nil && n >= 0 && n*unit.Hours() < 100*365*24 {
				return now.Add(-time.Duration(n * float64(unit))), nil
			}
		}
	}
	if day, err := time.ParseInLocation(time.DateOnly, s, now.Location()); err == nil {
		if end {
			return day.AddDate(0, 0, 1), nil
		}
		return day, nil
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(s, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf(`write a time ago such as 12h or 7d, a date such as %s, or "%s"`, now.Format(time.DateOnly), now.Format("2006-01-02 15:04"))
}
