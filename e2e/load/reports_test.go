package load_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var (
	index   = flag.String("index", "", "for BenchmarkReports: a file that lists spam|ham PATH")
	trained = flag.Int("trained", 400, "for BenchmarkReports: how many of its messages the site is taught")
)

const reporters, reportsEach = 1000, 50

func reporter(n int) string { return fmt.Sprint("user", n%reporters, "@example.org") }

// BenchmarkReports sends the same mail to 1,000 users, through a daemon where
// each of them has 50 reports and through one where none has any. It gives both
// daemons' peak memory, and their processor time for a message.
func BenchmarkReports(b *testing.B) {
	if *index == "" {
		return
	}
	mails := testenv.Must(corpus.Open(corpus.Sources{Index: []string{*index}}, mime.Options{}))
	var items []corpus.Item
	for item, err := range mails.Items(b.Context()) {
		if testenv.Check(b, err); item.Document != nil {
			items = append(items, item)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	var raw []*milterclient.Mail
	for _, item := range items[:min(len(items), 2*reporters)] {
		raw = append(raw, milterclient.NewMail(testenv.Must(os.ReadFile(item.Name))))
	}
	daemons := map[string]*testenv.Daemon{"without": siteOf(b, items, 0), "with": siteOf(b, items, reporters*reportsEach)}
	spent, sent := map[string]time.Duration{}, 0
	for ; b.Loop(); sent += len(raw) {
		for name, d := range daemons {
			start := processorTime(d)
			for n, mail := range raw {
				testenv.Must(milterclient.Send(d.Address, testenv.Patience, milterclient.Envelope{To: []string{reporter(sent/len(raw) + n)}}, mail))
			}
			spent[name] += processorTime(d) - start
		}
	}
	for name, d := range daemons {
		b.ReportMetric(float64(d.Memory("VmHWM"))/1e6, "MB-"+name)
		b.ReportMetric(float64(spent[name].Microseconds())/float64(sent), "µs/message-"+name)
	}
}

// siteOf returns a daemon that has just started with trained lessons and reports.
// Each report is a message of its own, with the text of one that was not trained.
func siteOf(b *testing.B, items []corpus.Item, reports int) *testenv.Daemon {
	d := testenv.StartDaemon(b, "")
	client := testenv.Must(control.Dial(control.SocketPath(d.StateDir)))
	var lessons []model.Lesson
	var bodies [][]byte
	random := rand.New(rand.NewPCG(2, 2))
	for n := range *trained + reports {
		teacher, item := model.Teacher{Role: model.ByImport}, items[min(n, *trained)]
		if n >= *trained {
			teacher, item = model.Teacher{Role: model.ByUser, User: reporter(n)}, items[*trained+random.IntN(len(items)-*trained)]
		}
		doc := *item.Document
		binary.LittleEndian.PutUint32(doc.Identity[8:], uint32(n))
		body := testenv.Must(doc.MarshalBinary())
		bodies, lessons = append(bodies, body), append(lessons, model.Lesson{
			Identity: doc.Identity, Owner: teacher.Owner(), Teacher: teacher, State: model.Active, Label: item.Label,
			Document: model.DigestOf(body), Size: int64(len(body)), Taught: time.Now().Unix(),
		})
	}
	for batch := range slices.Chunk(bodies, 1000) {
		testenv.Must(control.Call(b.Context(), client, (*learner.Learner).StageBackup, batch))
	}
	testenv.Must(control.Call(b.Context(), client, (*learner.Learner).LoadBackup, learner.BackupLoad{Backup: learner.Backup{Lessons: lessons}}))
	testenv.Check(b, client.Close())
	b.Logf("loading %d reports took %v of processor time, and %d MB at most", reports, processorTime(d), d.Memory("VmHWM")/1e6)
	d.Stop()
	d.Start()
	b.Logf("a start takes %v", processorTime(d))
	return d
}

// processorTime returns what a daemon has used so far, by Linux's ticks of 10 ms.
func processorTime(d *testenv.Daemon) time.Duration {
	var user, system time.Duration
	stat := strings.Fields(string(testenv.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.PID())))))
	testenv.Must(fmt.Sscan(stat[13]+" "+stat[14], &user, &system))
	return (user + system) * 10 * time.Millisecond
}
