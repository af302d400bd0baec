package console

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"bayesmilter/internal/testenv"
)

func startCluster(t *testing.T) (redis *testenv.Redis, first, second site) {
	redis = testenv.StartRedis(t)
	settings := fmt.Sprintf("[cluster]\nurl = \"redis://%s\"\n", redis.Address)
	return redis, startSite(t, settings), startSite(t, settings)
}

// await loads a page until a part of it has all the texts.
func (b browser) await(t *testing.T, path, selector string, texts ...string) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprintf("%q in %s of %s", texts, selector, path), func() bool {
		b.visit(path)
		return holdsAll(b.Text(selector), texts)
	})
}

func TestTheClusterPanelFollowsTheNodesAndRedis(t *testing.T) {
	redis, first, second := startCluster(t)
	second.train(0, 12)
	b := first.signIn()
	b.await(t, "/", "#cluster", "Connected", "This node", "In step", "\t12\n")
	redis.Stop()
	b.await(t, "/", "#cluster", "Cut off", "mail is still filtered")
	redis.Start()
	b.await(t, "/", "#cluster", "Connected", "In step")
}

func TestListEditsAndRollbacksReachTheOtherNodesConsole(t *testing.T) {
	_, first, second := startCluster(t)
	here := first.signIn()
	there := browser{Browser: here.Browser}
	there.enter(second)

	here.visit("/lists")
	here.Do(chromedp.SetValue(chromedp.CSS("[name=entries]"), "sender1@example.org"))
	here.Follow("button.primary")
	there.await(t, "/lists", "main", "sender1@example.org", "Remove")
	wantIn(t, second.Pipe(testenv.Sample(1), "scan", "--json"), `"reason":"list"`)
	there.Follow("[name=entry]")
	here.await(t, "/lists", "main", "The lists are empty")

	first.train(0, 10)
	version := here.liveVersion()
	first.train(10, 16)
	there.await(t, "/model", ".tiles", "Spam lessons\n8")
	here.rollBack(t, version, "every host of the cluster (2)")
	here.settle(t, "Rolled back", "6")
	there.await(t, "/model", ".tiles", "Spam lessons\n5", "Ham lessons\n5", "Suspended\n6")
	if one, other := first.Pipe(testenv.Sample(99), "scan"), second.Pipe(testenv.Sample(99), "scan"); one != other {
		t.Errorf("the nodes score %s and %s", one, other)
	}
}
