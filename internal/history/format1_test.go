package history

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

// format1File unpacks a history of 1,100 verdicts that 501a9bc wrote. Beside it
// lies what that release found for the subject 发票.
func format1File(t *testing.T) string {
	return testenv.WriteFile(t, filepath.Join(t.TempDir(), FileName), testenv.Gunzip("testdata/format1/history.db.gz"))
}

func TestFormat1OpensWhole(t *testing.T) {
	settings := defaults()
	settings.Days = 100 * 365
	for name, open := range map[string]func(string) *History{
		"by the daemon": func(path string) *History { return openAt(t, path, settings) },
		"by a command":  func(path string) *History { return OpenToRead(path, settings) },
	} {
		t.Run(name, func(t *testing.T) {
			h := open(format1File(t))
			defer h.Close()
			got := testenv.Must(h.Search(t.Context(), Query{Subject: "发票 été"})).Records
			lines := bytes.Split(bytes.TrimSpace(testenv.Must(os.ReadFile("testdata/format1/verdicts.jsonl"))), []byte("\n"))
			if len(got) != len(lines) {
				t.Fatalf("found %d verdicts, want %d", len(got), len(lines))
			}
			for i, r := range got {
				r.Time, r.Mark.Time = r.Time.UTC(), r.Mark.Time.UTC()
				var have, want Record
				_, doc, err := h.Get(t.Context(), r.ID)
				if err = errors.Join(err, json.Unmarshal(testenv.Must(json.Marshal(r)), &have), json.Unmarshal(lines[i], &want)); err != nil ||
					!reflect.DeepEqual(have, want) || doc.Subject != want.Subject {
					t.Errorf("got %+v, %v\nwant %+v", have, err, want)
				}
			}
			s := lastDays(t, h, settings.Days)
			all, flagged := testenv.Must(h.Search(t.Context(), Query{Limit: MaxPage})), testenv.Must(h.Flagged(t.Context(), 5, 1))
			if s.Verdicts != (Outcomes{{1078, 11, 10, 0}, {0, 0, 1, 0}}) || s.KnownHam.Of(policy.Tag) != 1 || len(all.Records) != 1100 || flagged.Waiting != 19 {
				t.Errorf("counted %v, found %d, and %d wait", s.Verdicts, len(all.Records), flagged.Waiting)
			}
		})
	}
}

func TestFormat1TakesNewVerdictsAndMarksAndLosesOnlyADamagedOne(t *testing.T) {
	path, settings := format1File(t), defaults()
	db := testenv.Must(sql.Open("sqlite", path))
	testenv.Must(db.Exec(`UPDATE verdicts SET record = substr(record, 1, 40) WHERE seq = 50`))
	_ = db.Close()
	settings.Days = 100 * 365
	h := openAt(t, path, settings)
	record(h, 20, "new", "text")
	ham := testenv.Must(h.Search(t.Context(), Query{Labels: []model.Label{model.Ham}})).Records[0]
	h.Mark(ham.Identity, Mark{Source: Forgotten, Time: ham.Time.Add(time.Hour)})
	all := testenv.Must(h.Search(t.Context(), Query{Limit: MaxPage})).Records
	if known := lastDays(t, h, settings.Days).KnownHam.Total(); len(all) != 1100 || all[0].Subject != "new" || known != 0 {
		t.Errorf("%d verdicts, the newest is %q, and %d are known ham", len(all), all[0].Subject, known)
	}
}
