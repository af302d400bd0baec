package model_test

import (
	"fmt"

	"bayesmilter/model"
)

func ExampleTable() {
	table := model.NewTable()
	offer, meeting := model.Slot(1), model.Slot(2)
	table.Add([]model.Slot{offer}, model.Spam, model.Whole)
	table.Add([]model.Slot{offer, meeting}, model.Ham, model.Whole/2)
	fmt.Println(table.At(offer).Lessons[model.Ham], table.At(offer).Lessons[model.Spam])

	table.Remove([]model.Slot{offer, meeting}, model.Ham, model.Whole/2)
	fmt.Println(table.At(offer).Lessons[model.Ham], table.At(offer).Lessons[model.Spam])
	// Output:
	// 1 1
	// 0 1
}
