package cluster

import (
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestAnAliasIsLearnedWhenOneNodeScoresAndAnotherTakesTheReport(t *testing.T) {
	_, nodes := startCluster(t, 2)
	const alias = "sales@example.org"
	scored := testenv.Must(milterclient.Send(nodes[0].Address, testenv.Patience,
		milterclient.Envelope{To: []string{alias}}, milterclient.NewMail([]byte(testenv.Sample(0)))))
	delivered := testenv.Must(mime.Parse(strings.NewReader(
		"Delivered-To: ann@example.org\nX-Spam-Verdict: "+scored.Header("X-Spam-Verdict")+"\n"+testenv.Sample(0)), mime.Options{}))
	testenv.Must(do(nodes[1], (*site.Site).Report, site.Teaching{Label: model.Spam, Document: delivered, User: "ann@example.org", Delivery: delivered.Delivery}))
	for _, n := range nodes {
		testenv.Eventually(t, "mail to the alias to be tagged", func() bool {
			return strings.Contains(n.Pipe(testenv.Sample(0), "scan", "--recipient", alias), "tag")
		})
	}
	nodes[0].Run("reporters", "--bar", "ann@example.org")
	converge(t, nodes...)
	testenv.WantText(t, nodes[1].Run("reporters"), "barred", alias)
}
