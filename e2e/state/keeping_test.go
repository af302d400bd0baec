package state

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
)

func TestLoweredCapForgetsNothingUntilAsked(t *testing.T) {
	for key, value := range map[string]string{"max_lessons": "200", "max_size": `"1 MB"`} {
		t.Run(key, func(t *testing.T) {
			d := testenv.NewDaemon(t, "")
			d.Run(append([]string{"train"}, longSamples(t, 500, 4000)...)...)
			d.Start()
			d.Reload(fmt.Sprintf("[learning]\n%s = %s\n", key, value))
			d.WaitLog("learning."+key, "model trim")
			d.Pipe(testenv.Sample(1001), "learn", "spam")
			train(t, d, 2000, 2010)
			d.Run("model", "retrain")
			testenv.WantFailure(t, d.Try("", "model", "trim"), "learning."+key, "--yes")
			testenv.WantText(t, d.Run("status"), "problem", "learning."+key)
			d.WantLessons(256, 255)

			var forgot int
			testenv.Must(fmt.Sscanf(d.Run("model", "trim", "--yes"), "Forgot %d", &forgot))
			d.Await("a line for each eviction", func() bool { return strings.Count(d.Log(), "msg=evicted") == forgot })
			if status := d.Run("status"); forgot < 111 || strings.Contains(status, "problem") {
				t.Errorf("after %d lessons were forgotten, status says:\n%s", forgot, status)
			}
			d.Run("model", "verify")
		})
	}
}

// longSamples returns train's flags for n samples with that many more bytes of text each.
func longSamples(t *testing.T, n, extra int) []string {
	dir := testenv.Dir(t)
	for i := range n {
		testenv.WriteFile(t, fmt.Sprintf("%s/%d/%d.eml", dir, i%2, i), testenv.Sample(i)+strings.Repeat("and so on\n", extra/10))
	}
	return []string{"--ham", dir + "/0", "--spam", dir + "/1"}
}

// Moving all stored times back is to the program as a clock that has jumped ahead.
func TestClockThatJumpsAheadSuspendsAndForgetsNothing(t *testing.T) {
	d := testenv.NewDaemon(t, "[learning]\nmax_age_days = 730\n")
	train(t, d, 0, 500)
	train(t, d, 500, 510)
	d.Run("model", "rollback")
	const jump = 3 * 365 * 24 * time.Hour
	alter(t, lessonsOf(d), fmt.Sprintf(`UPDATE lessons SET taught = taught - %d, born = born - %[2]d,
		teaching_clock = teaching_clock - %[2]d, revision_clock = revision_clock - %[2]d RETURNING 1`, int64(jump.Seconds()), jump.Microseconds()))
	before := alter(t, lessonsOf(d), fmt.Sprintf(`UPDATE head SET json = json_set(json,
		'$.clock', (json ->> 'clock') - %d, '$.believed', (json ->> 'believed') - %[1]d) RETURNING json ->> 'clock'`, jump.Microseconds()))

	d.Run("model", "retrain")
	d.Pipe(testenv.Sample(1001), "learn", "spam")
	testenv.WantText(t, d.Run("status"), "251 spam, 250 ham; 10 suspended")
	testenv.WantText(t, d.Run("model", "list"), time.Now().Format("2006-"))
	if days := alter(t, lessonsOf(d), "SELECT ((json ->> 'clock') - "+before+") / 86400000000 FROM head"); days != "0" {
		t.Errorf("the Lamport clock has leapt by %s days", days)
	}
}
