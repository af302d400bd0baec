package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// An Event is something that makes a version. Its value is stored.
type Event string

// The events. The first two name a state that bulk work is about to leave.
const (
	Empty         Event = "empty"
	SingleLessons Event = "lessons"
	Training      Event = "train"
	Retraining    Event = "retrain"
	NewSettings   Event = "settings"
	Rollback      Event = "rollback"
	Restoring     Event = "restore"
	Promotion     Event = "promote"
	BackupImport  Event = "import"
	OtherNode     Event = "cluster"
	Repair        Event = "repair"
)

var eventNames = map[Event]string{
	Training:      "train",
	Empty:         "empty",
	SingleLessons: "single lessons",
	Retraining:    "retrain",
	NewSettings:   "new feature settings",
	Rollback:      "rollback",
	Restoring:     "restore suspended lessons",
	Promotion:     "promote the candidate",
	BackupImport:  "import a backup",
	OtherNode:     "changes from another node",
	Repair:        "drop damaged lessons",
}

// Events returns all of them, in no order.
func Events() []Event { return slices.Collect(maps.Keys(eventNames)) }

// An Origin is what made a version.
type Origin struct {
	Event    Event `json:"event"`
	Messages int   `json:"messages,omitempty"` // of a [Training]
}

// String says it in English.
func (o Origin) String() string {
	if o.Event == Training {
		return "train on " + english.Plural(o.Messages, "message", "")
	}
	return eventNames[o.Event]
}

// versionJSON also has the origin in English, for `model list --json`. Format 1
// stored only that.
type versionJSON struct {
	plainVersion
	Reason string `json:"reason"`
}

type plainVersion Version

// MarshalJSON implements [json.Marshaler].
func (v Version) MarshalJSON() ([]byte, error) {
	return json.Marshal(versionJSON{plainVersion(v), v.Origin.String()})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Version) UnmarshalJSON(data []byte) error {
	var stored versionJSON
	err := json.Unmarshal(data, &stored)
	if *v = Version(stored.plainVersion); v.Origin.Event == "" {
		v.Origin = originInFormat1(stored.Reason)
	}
	return err
}

func originInFormat1(reason string) (o Origin) {
	if _, err := fmt.Sscanf(strings.ReplaceAll(reason, ",", ""), "train on %d", &o.Messages); err == nil {
		o.Event = Training
	}
	for event, name := range eventNames {
		if name == reason {
			o.Event = event
		}
	}
	return o
}
