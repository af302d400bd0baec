package postfix

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"bayesmilter/internal/doctor"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

func TestTheDoctorsTestMailIsNotCountedButALookalikeIs(t *testing.T) {
	console := testenv.FreeAddress(t)
	d := testenv.StartDaemon(t, fmt.Sprintf("shadow = false\n[actions]\nreject = 15\n[console]\nlisten = %q", console)+withoutPostfix)
	p := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address})
	if f := finding(t, d, "gtube"); f.Level != doctor.OK || !strings.Contains(f.Text, "refused: 550") {
		t.Fatalf("found %+v", f)
	}
	lookalike := "From: doctor@bayesmilter.invalid\nMessage-ID: " + site.ProbeQueueID + "\nSubject: Test mail from bayesmilter doctor\n\n" + testenv.GTUBE + "\n"
	if reply := p.Send(testenv.Envelope{From: "doctor@bayesmilter.invalid"}, lookalike); reply.Code != 550 {
		t.Fatalf("Postfix answers %v", reply)
	}

	response, err := http.Get("http://" + console + "/metrics")
	testenv.Check(t, err)
	defer response.Body.Close()
	testenv.WantText(t, string(testenv.Must(io.ReadAll(response.Body))), `verdicts_total{action="reject",mode="enforce"} 1`+"\n", "verdict_duration_seconds_count 1\n")

	d.Stop() // which writes what history still holds in memory
	if verdicts := d.Run("history", "--json"); strings.Count(verdicts, "\n") != 1 || strings.Contains(verdicts, `"`+site.ProbeQueueID+`"`) {
		t.Errorf("history has:\n%s", verdicts)
	}
}
