package postfix

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
)

// undeliverable makes every delivery a temporary failure.
const undeliverable = "virtual_uid_maps = inline:{nobody=1}"

// startScanningSite has a content filter that only smtpd knows of, and that
// hands mail straight back. An archive gets all mail, and a boss gets Bob's.
func startScanningSite(t *testing.T, main ...string) holdingSite {
	t.Parallel()
	host, port, _ := strings.Cut(testenv.FreeAddress(t), ":")
	return startSiteWith(t, testenv.PostfixOptions{
		Main: append(main, "recipient_delimiter = +", "always_bcc = archive@example.test",
			"recipient_bcc_maps = inline:{bob@example.test=boss@example.test}",
			"virtual_alias_maps = inline:{{sales@example.test=ann@example.test,cat@example.test}}",
			"smtpd_data_restrictions = check_client_access static:{FILTER smtp:["+host+"]:"+port+"}"),
		Master: []string{"smtp unix - - n - - smtp -o smtp_helo_name=scanner.example.test -o myhostname=scanner.example.test",
			host + ":" + port + " inet n - n - - smtpd -o smtpd_data_restrictions= -o receive_override_options=no_milters,no_address_mappings"},
	})
}

// wantDelivered waits until the queue has delivered to these users, once each,
// and to no others.
func (s holdingSite) wantDelivered(users ...string) {
	s.t.Helper()
	testenv.Eventually(s.t, "the deliveries", func() bool {
		return len(s.postfix.Inbox()) >= len(users) && len(s.postfix.Queue()) == len(s.postfix.Held())
	})
	var got []string
	for _, mail := range s.postfix.Inbox() {
		got = append(got, strings.TrimSuffix(mail.Header("Delivered-To"), "@example.test"))
		if strings.Count(string(mail), "from scanner.example.test") != 1 || len(mail.Headers("X-Spam-Verdict")) != 1 {
			s.t.Errorf("not scanned once, or filtered again:\n%s", mail)
		}
	}
	if slices.Sort(got); !slices.Equal(got, users) {
		s.t.Fatalf("delivered to %v, want %v", got, users)
	}
}

func (s holdingSite) age(by time.Duration) {
	arrived := s.list()[0].Arrived
	testenv.Eventually(s.t, "the mail to age", func() bool { return time.Since(arrived) > by })
}

func TestOldMailPassesAllThatItWouldHavePassedOnceAndTeachesNothing(t *testing.T) {
	s := startScanningSite(t, "maximal_queue_lifetime = 1s", "bounce_queue_lifetime = 1s")
	id := s.hold(testenv.Envelope{}, "Subject: old")
	s.age(time.Second)
	if said := s.Run("quarantine", "release", id); said != id+": released\n" {
		t.Errorf("release says %q", said)
	}
	s.wantDelivered("archive", "user")
	s.wantInStatus(`"lessons":{"spam":0,"ham":0}`)
}

func TestTimeOnHoldDoesNotCountAgainstAMailsLifetime(t *testing.T) {
	s := startHoldingSite(t, "maximal_queue_lifetime = 10s", "bounce_queue_lifetime = 10s", "delay_warning_time = 10s", undeliverable)
	id := s.hold(testenv.Envelope{}, "Subject: old")
	s.age(11 * time.Second)
	s.Run("quarantine", "release", id)
	testenv.Eventually(t, "a try", func() bool { return strings.Contains(s.postfix.Log(), "status=deferred") })
	s.postfix.Settle()
	if log := s.postfix.Log(); s.postfix.Queue()[id] != "deferred" || strings.Contains(log, "notification") {
		t.Errorf("one temporary failure bounced it, or sent a warning:\n%s", log)
	}
}

func TestAReleaseToOneMailboxLeavesTheOthersCopyHeld(t *testing.T) {
	for name, main := range map[string][]string{
		"long IDs":          nil,
		"long IDs, hashed":  {"hash_queue_names = hold, deferred, defer", "hash_queue_depth = 2"},
		"short IDs, hashed": {"hash_queue_names = hold, deferred, defer", "enable_long_queue_ids = no"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startScanningSite(t, main...)
			id := s.hold(testenv.Envelope{To: []string{"bob@example.test", "sales@example.test", "ann+shop@example.test"}}, "Subject: for three")
			for _, nobody := range []string{"archive@example.test", "sales@example.test", "dan@example.test"} {
				testenv.WantFailure(t, s.Try("", "quarantine", "release", "--recipient", nobody, id), "not in quarantine for "+nobody)
			}
			testenv.WantFailure(t, s.Try("", "quarantine", "release", "--recipient", "", id), "--recipient is empty")
			s.Run("quarantine", "release", "--recipient", "ANN@example.test", id)
			s.wantDelivered("ann", "ann+shop", "archive")
			if mails := s.list(); len(mails) != 1 || mails[0].ID != id ||
				!slices.Equal(slices.Sorted(maps.Keys(mails[0].Mailboxes)), []string{"bob@example.test", "cat@example.test"}) {
				t.Fatalf("still held: %+v", mails)
			}
			testenv.WantFailure(t, s.Try("", "quarantine", "release", "--recipient", "ann@example.test", id), "not in quarantine")
			s.Run("quarantine", "release", "--recipient", "bob@example.test", id)
			s.wantDelivered("ann", "ann+shop", "archive", "bob", "boss")
			s.Run("quarantine", "release", id)
			s.wantDelivered("ann", "ann+shop", "archive", "bob", "boss", "cat")
			if log := s.postfix.Log(); len(s.postfix.Queue()) != 0 || strings.Contains(log, "corrupt") {
				t.Errorf("mail is left, or Postfix complains:\n%s", log)
			}
		})
	}
}

func TestReleasesAtTheSameTimeDeliverOnceToEach(t *testing.T) {
	s := startScanningSite(t)
	to := []string{"a@example.test", "b@example.test", "c@example.test"}
	id := s.hold(testenv.Envelope{To: to}, "Subject: for three")
	var releases sync.WaitGroup
	for _, recipient := range slices.Concat(to, to) {
		releases.Go(func() { s.Try("", "quarantine", "release", "--recipient", recipient, id) })
	}
	releases.Go(func() { s.Try("", "quarantine", "release", id) })
	releases.Wait()
	s.wantDelivered("a", "archive", "b", "c")
}

func TestPostfixAcceptsTheNameOfACopy(t *testing.T) {
	for _, long := range []string{"yes", "no"} {
		t.Run("long IDs "+long, func(t *testing.T) {
			s := startHoldingSite(t, undeliverable, "enable_long_queue_ids = "+long)
			id := s.hold(testenv.Envelope{To: []string{"a@example.test", "b@example.test"}}, "Subject: for two")
			s.Run("quarantine", "release", "--recipient", "a@example.test", id)
			testenv.Eventually(t, "a try", func() bool { return strings.Contains(s.postfix.Log(), "status=deferred") })
			s.postfix.Settle()
			before := s.postfix.Queue()
			s.postfix.Run("postsuper", "-s") // renames a file whose name does not fit its inode
			if after := s.postfix.Queue(); len(before) != 2 || !maps.Equal(before, after) {
				t.Errorf("the queue held %v, and now %v", before, after)
			}
		})
	}
}
