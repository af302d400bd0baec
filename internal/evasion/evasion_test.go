package evasion

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// samples makes up mail in English and Chinese, from words that lean to a
// class and words that do not.
func samples(n int) []classify.Sample {
	vocabulary := [][]string{
		model.Ham: strings.Fields(`meeting report patch review agenda notes build kernel lunch weekend draft minutes question thanks
			schedule problem version library student garden 会议 报告 项目 同学 周末 问题 讨论 进度 老师 论文 时间 实验 觉得 学习`),
		model.Spam: strings.Fields(`free money offer click winner cash cheap prize credit profit million discount urgent order
			income loan bonus guarantee bargain wealth 免费 发票 优惠 贷款 中奖 代理 价格 联系 赚钱 促销 广告 热线 税务 订购`),
		strings.Fields(`the with from this that have will your about more time today here please people would
			我们 可以 这个 没有 一个 现在 因为 如果 已经 需要`),
	}
	random := rand.New(rand.NewPCG(1, 0))
	write := func(label model.Label, n int) string {
		words := make([]string, n)
		for i := range words {
			from := vocabulary[[]int{int(label), 2}[random.IntN(2)]]
			words[i] = from[random.IntN(len(from))]
		}
		return strings.Join(words, " ")
	}
	var all []classify.Sample
	for i := range n {
		label := model.Label(i % 2)
		d := mime.FromText(write(label, 60))
		d.Subject = write(label, 4)
		d.Headers = []mime.Header{{Name: "from", Value: "someone@example.org"}, {Name: "subject", Value: d.Subject}}
		all = append(all, classify.Sample{Document: d, Label: label})
	}
	return all
}

func TestNoTrickGetsSpamPastTheFilter(t *testing.T) {
	c, err := classify.New(classify.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	costs, err := Measure(c.WithoutStarter(), samples(240), 5, 1)
	if err != nil || len(costs) != len(Tricks()) {
		t.Fatal(len(costs), err)
	}
	for _, cost := range costs {
		allowed := 3.0
		if cost.Trick.Padding {
			allowed = 10
		}
		if cost.Without < 90 || cost.Without-cost.Caught > allowed {
			t.Errorf("%s: %.0f%% caught, and %.0f%% without it", cost.Trick.Name, cost.Caught, cost.Without)
		}
	}
}

func TestEveryTrickChangesTheMessageTheSameWayForASeed(t *testing.T) {
	mail := samples(20)
	ham, spam := documents(mail, model.Ham), mail[1].Document
	for _, trick := range Tricks() {
		got := New(7, ham).Rewrite(spam, trick)
		if !bytes.Equal(got, New(7, ham).Rewrite(spam, trick)) || bytes.Equal(got, New(7, ham).Rewrite(spam, trick.Baseline())) {
			t.Errorf("%s is not repeatable, or changes nothing", trick.Name)
		}
	}
}

func TestMeasuringNeedsBothClasses(t *testing.T) {
	if _, err := Measure(nil, samples(1), 5, 1); err == nil {
		t.Error("no error")
	}
}
