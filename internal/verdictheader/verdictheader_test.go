package verdictheader

import (
	"reflect"
	"strings"
	"testing"
)

func TestAValueIsReadBack(t *testing.T) {
	want := Value{"quarantine", "enforce", "v7", 3, 2, "abc", "mx1", "block", []string{"text", "parts"}}
	for _, value := range []string{want.String(), strings.ReplaceAll(want.String(), "; ", ";\r\n\t") + "; later=1;"} {
		if got, err := Parse(value); err != nil || !reflect.DeepEqual(got, want) || !got.Held() {
			t.Errorf("%q: got %+v, %v", value, got, err)
		}
	}
}

func TestWhatWeCannotHaveWrittenIsRefused(t *testing.T) {
	for _, value := range []string{"", "action=tag", "action=tag; mode=shadow; hops=-1", "action=none; mode=enforce; hops=0; action=quarantine"} {
		if got, err := Parse(value); err == nil {
			t.Errorf("%q: got %+v", value, got)
		}
	}
}

func TestOnlyEnforcedQuarantineIsHeld(t *testing.T) {
	for _, v := range []Value{{Action: "quarantine", Mode: "shadow"}, {Action: "tag", Mode: "enforce"}, {Action: "quarantine"}} {
		if v.Held() {
			t.Errorf("%v counts as held", v)
		}
	}
}

func TestValuesCannotAddFields(t *testing.T) {
	got := Value{Action: "none", Mode: "shadow", Model: "a; mode=enforce\r\nX: \x00"}.String()
	if want := "action=none; mode=shadow; model=a__mode=enforce__X:__; hops=0; id="; got != want {
		t.Errorf("got %q", got)
	}
}
