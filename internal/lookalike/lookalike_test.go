package lookalike

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCompare(t *testing.T) {
	for suspect, want := range map[string]Likeness{
		"modernbay.example": None, "modern.example": None, "wonderbay.example": None,
		"modernbay.test": OtherSuffix, "modembay.example": Confusable, "rn0dernbay.test": Confusable,
		"moderbay.example": OneEdit, "modenrbay.example": OneEdit, "modernbays.example": OneEdit,
		"pay-modernbay.example": AddedWord, "my-m0dernbay-login.example": AddedWord, "modernbayfreight.example": AddedWord,
	} {
		if got, _ := Compare(suspect, "modernbay.example"); got != want {
			t.Errorf("%s: likeness %d, want %d", suspect, got, want)
		}
	}
}

func TestIndexOfYesAndNoFindsADomainAcrossAnyEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Without r and v, no edit changes the length of the skeleton by two.
		label := rapid.StringMatching(`[a-hjk][a-qs-uw-z]{5,9}[a-hjk]`).Draw(t, "label")
		known := label + rapid.SampledFrom([]string{".com", ".co.uk", ".fi"}).Draw(t, "suffix")
		at, letter := rapid.IntRange(0, len(label)-2).Draw(t, "at"), rapid.StringMatching(`[a-hjk]`).Draw(t, "letter")
		suspect := rapid.SampledFrom([]string{
			label[:at] + label[at+1:], label[:at] + letter + label[at:], label + letter, label[:at] + letter + label[at+1:],
			label[:at] + label[at+1:at+2] + label[at:at+1] + label[at+2:],
		}).Draw(t, "suspect") + ".net"

		has := func(key string) bool { return slices.Contains(Keys(known), key) }
		var found []string
		for _, skeleton := range Search(suspect, has) {
			found = append(found, Recover(suspect, skeleton, has, func(guess string) bool { return guess == known })...)
		}
		if !slices.Contains(found, known) {
			t.Fatalf("%s leads to %v, not to %s", suspect, found, known)
		}
	})
}
