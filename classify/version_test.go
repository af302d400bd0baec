package classify

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// boundaryMail returns documents that lie on both sides of every limit.
func boundaryMail() []*mime.Document {
	w := newWriter(2)
	huge := wholeMail()
	for i := range 150 {
		for _, name := range []string{"received", "to", "content-type", fmt.Sprint("x-", i)} {
			huge.Headers = append(huge.Headers, mime.Header{Name: name, Value: strings.ReplaceAll(w.text(model.Ham, 60), " ", " 1-")})
		}
		huge.Links = append(huge.Links, mime.Link{URL: fmt.Sprintf("https://%s.%s.site%d.example/", strings.Repeat("a", 50), strings.Repeat("b", 50), i)})
		huge.Attachments = append(huge.Attachments, mime.Attachment{Name: w.text(model.Ham, 20)})
	}
	huge.Subject, huge.Text, huge.Tail = w.text(model.Ham, 200), "f r e e o f f e r "+w.text(model.Spam, 2000), w.text(model.Ham, 50)
	docs := []*mime.Document{wholeMail(), huge}
	for n := range 150 {
		letters := strings.Repeat("qz", n)[:n]
		from := fmt.Sprintf("%s <%s@%s.example>", "harbourline"[:n%11]+"qq", strings.Repeat("1a", n%6+1), "harbourline"+letters[:n%9])
		d := mailFrom(from, w.text(model.Ham, n)+strings.Repeat("!", n%8)+" "+strings.Join(strings.Split(letters[:n%20], ""), " "))
		d.Subject = strings.Join(strings.Split("free"+letters[:n%20], ""), " ")
		docs = append(docs, d, &mime.Document{Text: "A" + letters, Hidden: strings.Repeat("x", 325+n)})
	}
	return docs
}

// Sites retrain, and nodes refuse each other's weights, only when the version
// changes. So it must, with anything that shapes a feature, a weight or a bin.
func TestVersionChangesWithFeaturesWeightsAndScores(t *testing.T) {
	c, w, sum := newClassifier(t), newWriter(3), sha256.New()
	fmt.Fprint(sum, chineseWords, englishWords, simplifiedPairs, generalStopWords, lookAlikes, embeddedStarter)
	docs := boundaryMail()
	for n := 20; n < 400; n += 4 {
		docs = append(docs, relayed(mime.FromText(w.text(model.Ham, 2*n)+w.text(model.Spam, n/3)+w.text(model.Ham, n%3*n))))
	}
	for r := rune(0x80); r < 0x20000; r += 256 { // every character
		var text []rune
		for i := range rune(256) {
			text = append(text, 'a', r+i, ' ')
		}
		fmt.Fprint(sum, c.Features(&mime.Document{Text: string(text)}))
	}
	oneSided := c.Train(w.samples(15, 60))
	for range 300 {
		oneSided.Add(c.Features(relayed(w.mail(model.Spam))).Slots, model.Spam, model.Whole)
	}
	for _, table := range []*model.Table{readyTable(), oneSided} {
		for i, d := range docs {
			f := c.Features(d)
			_, bin := c.WeighSample(table, f, model.Ham)
			fmt.Fprint(sum, f, c.Weigh(table, f, model.Label(i%2)), bin, c.Score(table, f))
			if i%20 == 0 {
				fmt.Fprint(sum, c.Correct(table, d, model.Label(i/20%2), tag), c.Correct(table, d, model.Spam, 900))
			}
		}
	}
	for _, h := range []*model.Histogram{sampled(100, -7, 1, 2), sampled(1000, -2, 0, 2), sampled(1000, 4, 9, 2), sampled(1000, -3, 1, 4)} {
		fmt.Fprint(sum, fitScale(h))
	}
	if got, want := fmt.Sprintf("%d-%x", version, sum.Sum(nil)[:6]), "7-45b17964aceb"; got != want {
		t.Errorf("features, weights or scores are %s, not %s: raise version, rebuild the starter model (docs/scoring.md), and put the new value here", got, want)
	}
}
