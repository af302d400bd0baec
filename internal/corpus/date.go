package corpus

import (
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A dateOrder says how a table means 01/02/2024.
type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

var (
	yearFirstDate = regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]*(\d.*))?$`)
	yearLastDate  = regexp.MustCompile(`^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(?:,? +(\d.*))?$`)
	namedDate     = regexp.MustCompile(`^(.*?[A-Za-z]{3}.*?\d)(?:,? +(\d\d?:.*))?$`)

	namedLayouts = []string{"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "2-Jan-2006", "2-Jan-06"}
	clockLayouts = []string{"", " 15:04:05", " 15:04", " 15:04:05Z07:00", " 15:04:05Z0700", " 15:04:05Z07", " 15:04:05 Z0700",
		" 15:04:05 Z07:00", " 15:04:05 MST", " 15:04Z07:00", " 3:04:05 PM", " 3:04 PM"}
)

// findDateOrder looks for a date that can only be read one way.
func findDateOrder(cells []string) dateOrder {
	for _, cell := range cells {
		if !yearLastDate.MatchString(cell) {
			continue
		}
		_, asDay := dayFirst.parse(cell)
		_, asMonth := monthFirst.parse(cell)
		switch {
		case asDay == nil && asMonth != nil:
			return dayFirst
		case asDay != nil && asMonth == nil:
			return monthFirst
		}
	}
	return unknownOrder
}

// areDates reports whether a column without a name holds dates. Bare numbers
// do not count there, as they may be anything.
func areDates(cells []string) bool {
	order := max(findDateOrder(cells), dayFirst)
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool {
		_, err := order.parse(cell)
		_, notNumber := strconv.ParseFloat(cell, 64)
		return err != nil || notNumber == nil
	})
}

// parse reads a date, in UTC unless it says otherwise. An empty cell gives zero.
func (o dateOrder) parse(cell string) (time.Time, error) {
	cell = strings.Join(strings.Fields(cell), " ")
	if cell == "" {
		return time.Time{}, nil
	}
	var date time.Time
	if m := yearFirstDate.FindStringSubmatch(cell); m != nil {
		date = parseDayAndClock(m[1]+"-"+m[2]+"-"+m[3], m[4], "2006-1-2")
	} else if m := yearLastDate.FindStringSubmatch(cell); m != nil {
		day, month := m[1], m[3]
		if o == monthFirst {
			day, month = month, day
		}
		// Nobody puts the month first between dots.
		if o == unknownOrder && m[2] != "." {
			return date, fmt.Errorf("the date %s may have the day or the month first: write dates as 2024-01-31", quote(cell))
		}
		date = parseDayAndClock(m[4]+"-"+month+"-"+day, m[5], "2006-1-2", "06-1-2")
	} else if number, err := strconv.ParseFloat(cell, 64); err == nil {
		date = numberDate(number)
	} else if sent, err := mail.ParseDate(cell); err == nil {
		date = sent
	} else if m := namedDate.FindStringSubmatch(cell); m != nil {
		date = parseDayAndClock(m[1], m[2], namedLayouts...)
	}
	if date.IsZero() {
		return date, fmt.Errorf("%s is not a date: write dates as 2024-01-31 or 2024-01-31 09:30:00", quote(cell))
	}
	return date, nil
}

func parseDayAndClock(day, clock string, dayLayouts ...string) time.Time {
	value := strings.TrimSpace(day + " " + strings.ToUpper(clock))
	for _, dayLayout := range dayLayouts {
		for _, clockLayout := range clockLayouts {
			if date, err := time.Parse(dayLayout+clockLayout, value); err == nil {
				return date
			}
		}
	}
	return time.Time{}
}

// numberDate reads the numbers that programs write for dates. For the years
// in which there has been mail, their ranges lie far apart.
func numberDate(n float64) time.Time {
	const excelEpoch, day = 25569, 24 * 60 * 60 // Excel's number for 1970-01-01
	switch {
	case n > excelEpoch && n < 1e5:
		return time.Unix(int64((n-excelEpoch)*day+0.5), 0).UTC()
	case n > 1970e4 && n < 2200e4:
		return parseDayAndClock(strconv.Itoa(int(n)), "", "20060102")
	case n > 1e8 && n < 1e10:
		return time.Unix(int64(n), 0).UTC()
	case n > 1e11 && n < 1e13:
		return time.UnixMilli(int64(n)).UTC()
	}
	return time.Time{}
}
