package moment

import (
	"testing"
	"time"
)

func TestMomentsAreReadAsPeopleWriteThem(t *testing.T) {
	now := time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("", 8*3600))
	for _, c := range []struct {
		written string
		end     bool
		want    string // "" for an error
	}{
		{"90m", false, "2027-03-10 10:30:00"},
		{"1.5D", false, "2027-03-09 00:00:00"},
		{"2w", true, "2027-02-24 12:00:00"},
		{"2027-03-01", false, "2027-03-01 00:00:00"},
		{"2027-03-01", true, "2027-03-02 00:00:00"},
		{" 2027-03-01 09:15", true, "2027-03-01 09:15:00"},
		{"2027-03-01T01:00:00Z", false, "2027-03-01 09:00:00"},
		{"7", false, ""}, {"-1d", false, ""}, {"1e9d", false, ""}, {"NaNd", false, ""}, {"03/01/2027", false, ""}, {"", false, ""},
	} {
		got, err := Parse(c.written, now, c.end)
		if (err != nil) != (c.want == "") || err == nil && got.In(now.Location()).Format(time.DateTime) != c.want {
			t.Errorf("%q gave %v, %v; want %q", c.written, got, err, c.want)
		}
	}
}
