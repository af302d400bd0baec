package classify_test

import (
	"fmt"
	"log"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func Example() {
	c, err := classify.New(classify.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	c = c.WithoutStarter()
	table := model.NewTable()
	teach := func(label model.Label, text string) {
		features := c.Features(&mime.Document{Text: text})
		table.Add(features.Slots, label, c.Weigh(table, features, label))
	}
	teach(model.Spam, "Free money, 免费发票")
	teach(model.Ham, "Minutes of the meeting, 会议记录")

	for _, text := range []string{"F R E E  ｍｏｎｅｙ", "免-費 發|票", "the meeting"} {
		score := c.Score(table, c.Features(&mime.Document{Text: text}))
		fmt.Println(text, "leans to spam:", score > 0)
	}
	// Output:
	// F R E E  ｍｏｎｅｙ leans to spam: true
	// 免-費 發|票 leans to spam: true
	// the meeting leans to spam: false
}
