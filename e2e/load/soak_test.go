package load_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
)

var soakMessages = flag.Int("soak", 600, "how many messages the soak test sends; its long form is 20000")

const (
	senders  = 6
	longSoak = 20_000

	// Spam is refused, unless it is for hold@.
	soakConfig = `shadow = false
[actions]
tag = %d.0
reject = 900.0
[recipients."hold@example.test"]
quarantine = 900.0
reject = false
`
)

// A fate is what becomes of a message. Its serial number says which is right.
type fate string

const (
	delivered fate = "delivered"
	held      fate = "held"
	refused   fate = "refused"
)

func fateOf(serial int) fate {
	switch serial % 20 {
	case 3:
		return held
	case 7, 13:
		return refused
	default:
		return delivered
	}
}

func soakMail(serial int) (envelope testenv.Envelope, message string) {
	message = fmt.Sprintf("X-Serial: %d\n%s\n", serial, head) + strings.Repeat(fmt.Sprintf("Item w%x of the agenda, 会议纪要.\n", serial), 1+serial%200)
	if fateOf(serial) != delivered {
		message += testenv.GTUBE + "\n"
	}
	if fateOf(serial) == held {
		envelope.To = []string{"hold@example.test"}
	}
	return envelope, message
}

type soak struct {
	t       *testing.T
	daemon  *testenv.Daemon
	postfix *testenv.Postfix
	lessons int
	retries atomic.Int64

	mu      sync.Mutex
	replies map[int]testenv.Reply // the final one for each serial number
}

func TestEachMessageHasOneFateAmidReloadsRestartsAndLearning(t *testing.T) {
	t.Parallel()
	s := &soak{t: t, daemon: testenv.NewDaemon(t, fmt.Sprintf(soakConfig, 5)), replies: map[int]testenv.Reply{}}
	s.postfix = testenv.StartPostfix(t, testenv.PostfixOptions{Milter: s.daemon.Address})
	s.daemon.Start()
	total := *soakMessages

	s.flow(0, total/20, s.reloadAndLearn)
	fewGoroutines := s.countGoroutines()
	restarts := 0
	s.flow(total/20, total/2, func() {
		s.reloadAndLearn()
		if restarts++; restarts%2 == 0 {
			s.daemon.Kill() // which may cut a message off, but not lose it
		} else {
			s.daemon.Stop()
		}
		s.daemon.Start()
	})

	// One process serves the second half, so that a leak has time to show.
	s.flow(total/2, total*6/10, s.reloadAndLearn)
	warm := s.daemon.Memory("RssAnon")
	s.flow(total*6/10, total, s.reloadAndLearn)
	final := s.daemon.Memory("RssAnon")
	goroutines := s.countGoroutines()

	t.Logf("%d messages, %d deferrals, %d restarts, %d lessons; memory from %d to %d MB, goroutines from %d to %d",
		total, s.retries.Load(), restarts, s.lessons, warm/1e6, final/1e6, fewGoroutines, goroutines)
	allowed := warm*5/4 + 5e6
	if total < longSoak {
		allowed = 3*warm + 64e6 // a short run ends before the heap has settled
	}
	if final > allowed || goroutines > fewGoroutines+senders {
		t.Error("memory or goroutines are not flat")
	}
	s.checkFates(total)
	s.checkLessons()
}

// flow sends the messages from first up to end, and disturbs the daemon after
// every 2% of the whole run, at most every 100 messages.
func (s *soak) flow(first, end int, disturb func()) {
	var (
		next    atomic.Int64
		running sync.WaitGroup
	)
	defer running.Wait()
	defer next.Store(int64(end)) // stops the senders if the test fails
	next.Store(int64(first))
	for range senders {
		running.Go(func() {
			var session *testenv.SMTP
			for serial := int(next.Add(1)) - 1; serial < end; serial = int(next.Add(1)) - 1 {
				session = s.send(session, serial)
			}
			if session != nil {
				session.Close()
			}
		})
	}
	step := max(*soakMessages/50, 100)
	for due := first + senders; due < end; due += step {
		testenv.Eventually(s.t, "mail to flow", func() bool { return int(next.Load()) > due })
		disturb()
	}
	running.Wait()
}

// send tries, as a mail server would, until the answer is final. It returns the
// session if that can be used again.
func (s *soak) send(session *testenv.SMTP, serial int) *testenv.SMTP {
	envelope, message := soakMail(serial)
	var reply testenv.Reply
	for deadline := time.Now().Add(testenv.Patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if session == nil {
			session, reply = testenv.DialSMTP(s.postfix.Address, envelope)
		}
		if session != nil {
			reply = session.Send(envelope, message)
			final := reply.Code == 250 || reply.Code == 550
			if !final || serial%5 == 0 {
				session.Close()
				session = nil
			}
			if final {
				break
			}
		}
		s.retries.Add(1)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies[serial] = reply
	return session
}

func (s *soak) reloadAndLearn() {
	s.daemon.Reload(fmt.Sprintf(soakConfig, 5+s.lessons%3))
	s.daemon.Pipe(fmt.Sprintf("%s\nLesson w%x.\n", head, s.lessons), "learn", []string{"ham", "spam"}[s.lessons%2])
	s.lessons++
}

var goroutineHead = regexp.MustCompile(`(?m)^goroutine \d+ `)

// countGoroutines has Go print them all, which ends the daemon, and restarts it.
func (s *soak) countGoroutines() int {
	s.daemon.Signal(syscall.SIGQUIT)
	s.daemon.Wait()
	count := len(goroutineHead.FindAllString(s.daemon.Log(), -1))
	if count == 0 {
		s.t.Fatal("the daemon printed no goroutines")
	}
	s.daemon.Start()
	return count
}

func (s *soak) checkFates(total int) {
	fates := map[int][]fate{}
	note := func(mail testenv.Mail, f fate) {
		serial, err := strconv.Atoi(mail.Header("X-Serial"))
		testenv.Check(s.t, err)
		fates[serial] = append(fates[serial], f)
		if len(mail.Headers("X-Spam-Score")) != 1 || mail.QueueID() != s.replies[serial].QueueID() {
			s.t.Errorf("message %d, answered with %v, was %s as:\n%.900s", serial, s.replies[serial], f, mail)
		}
	}
	s.postfix.Settle()
	for _, path := range s.postfix.InboxFiles() {
		mail, err := os.ReadFile(path)
		testenv.Check(s.t, err)
		note(testenv.Mail(mail), delivered)
	}
	for _, id := range s.postfix.Held() {
		note(s.postfix.Queued(id), held)
	}
	for serial := range total {
		if s.replies[serial].Code == 550 {
			fates[serial] = append(fates[serial], refused)
		}
		if got := fates[serial]; len(got) != 1 || got[0] != fateOf(serial) {
			s.t.Fatalf("message %d, answered with %v, was %v; want it %s once", serial, s.replies[serial], got, fateOf(serial))
		}
	}
}

func (s *soak) checkLessons() {
	var status struct{ Lessons struct{ Spam, Ham int } }
	testenv.Check(s.t, json.Unmarshal([]byte(s.daemon.Run("status", "--json")), &status))
	if got := status.Lessons.Spam + status.Lessons.Ham; got != s.lessons {
		s.t.Errorf("%d lessons were taught, and %d are there", s.lessons, got)
	}
}
