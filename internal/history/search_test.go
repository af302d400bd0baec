package history

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// wanted is a query's meaning, put as plainly as can be.
func wanted(q Query, e Record) bool {
	has := func(part string, in ...string) bool {
		return part == "" || slices.ContainsFunc(in, func(s string) bool {
			return strings.Contains(strings.ToLower(strings.ReplaceAll(s, "\n", " ")), strings.ToLower(part))
		})
	}
	return has(q.Text, append([]string{e.Subject, e.Sender, e.From, "Shop", e.QueueID, e.Client}, e.Recipients...)...) &&
		(q.Client == "" || q.Client == e.Client || strings.HasSuffix(q.Client, ".") && strings.HasPrefix(e.Client, q.Client)) &&
		has(q.Subject, e.Subject) && has(q.Sender, e.Sender, e.From, "Shop") && has(q.Recipient, e.Recipients...) &&
		(q.QueueID == "" || q.QueueID == e.QueueID) && (q.Actions == nil || slices.Contains(q.Actions, e.Action)) &&
		(!q.MinScore.On || e.Score >= q.MinScore.Score) && (!q.MaxScore.On || e.Score <= q.MaxScore.Score) &&
		!e.ID.Time().Before(q.Since) && (q.Until.IsZero() || e.ID.Time().Before(q.Until))
}

func TestPagesOfASearchEqualAPlainScan(t *testing.T) {
	r, h := rand.New(rand.NewPCG(1, 2)), open(t, defaults())
	start := time.Now().Add(-time.Hour).Truncate(time.Second)
	var all []Record
	for i := range 1200 {
		// The clock is not steady, as when it is set back.
		e := verdict(start.Add(time.Duration(2*i-r.IntN(300))*time.Second), float64(r.IntN(300)-150)/10)
		e.QueueID, e.Sender = fmt.Sprintf("%X", i%700), pick(r, "", "ann@example.com", "Bob@example.org")
		e.Recipients = []string{pick(r, "a@example.org", "b@example.net"), pick(r, "c@example.com", "sales@example.org")}
		e.Subject, e.From = pick(r, "", "代开发票", "ÉTÉ Sale", "100% off_now", "two\nlines", "sale sale"), "news@example.net"
		e.Client = pick(r, "192.0.2.1", "192.0.2.17", "198.51.100.1")
		h.Record(e, document(e.Subject, ""))
		all = append(all, e)
	}
	slices.Reverse(all)
	sometimes := func(choices ...string) string { return pick(r, "", "", pick(r, choices...)) }
	matched := 0
	for range 150 {
		q := Query{
			Subject: sometimes("发票", "été", "SALE", "0% o", "%", "o l", "absent", "*", "[a", "example"), Sender: sometimes("bob@", "example.net", "comnews", "shop", "sales"),
			Text: sometimes("shop", "ÉTÉ", "sales@", "1F"), Client: sometimes("192.0.2.1", "192.0.2."),
			Recipient: sometimes("sales@", "@example.net"), QueueID: pick(r, "", sometimes("A", "1F")),
			Actions:  pick(r, nil, nil, []policy.Action{policy.Tag, policy.Quarantine}),
			MinScore: policy.Threshold{Score: pick(r, -3.3, 4.95, 7), On: r.IntN(3) == 0},
			MaxScore: policy.Threshold{Score: pick(r, -0.05, 7.1), On: r.IntN(4) == 0},
			Since:    pick(r, time.Time{}, start.Add(1000*time.Second)), Until: pick(r, time.Time{}, start.Add(1900*time.Second)),
			Limit: 150,
		}
		var got, want []ID
		for _, e := range all {
			if wanted(q, e) {
				want = append(want, e.ID)
			}
		}
		for more := true; more; more = !q.Before.IsZero() {
			page := testenv.Must(h.Search(t.Context(), q))
			for _, e := range page.Records {
				got = append(got, e.ID)
			}
			q.Before = page.Next
		}
		if matched += len(want); !slices.Equal(got, want) {
			t.Fatalf("%+v found %d, want %d", q, len(got), len(want))
		}
	}
	if matched < 1000 {
		t.Errorf("the queries matched only %d verdicts, which proves little", matched)
	}
}

func TestAQueueIDNamesItsMessageUnlessItWasReused(t *testing.T) {
	h := open(t, defaults())
	ids := map[string]ID{}
	for i, queueID := range []string{"4ZkQ", "4zkq", "AB12", "AB12", "CD34"} {
		e := verdict(time.Now(), 1)
		e.QueueID, ids[queueID] = queueID, e.ID
		h.Record(e, document(fmt.Sprint(i), ""))
	}
	for name, want := range map[string]string{"4ZkQ": "4ZkQ", "4zkq": "4zkq", "cd34": "CD34", "CD34!": "CD34", "id=" + ids["CD34"].String() + ";": "CD34"} {
		if got, err := h.Resolve(t.Context(), name); err != nil || got != ids[want] {
			t.Errorf("%q gave %v, %v", name, got, err)
		}
	}
	if _, err := h.Resolve(t.Context(), "AB12"); !errors.Is(err, ErrShared) || !strings.Contains(err.Error(), "2 messages") {
		t.Errorf("a reused queue ID gave %v", err)
	}
	for _, name := range []string{"CD3", "", " "} {
		if _, err := h.Resolve(t.Context(), name); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
