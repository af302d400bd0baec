package model

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAVersionOfFormat1GetsItsOriginAndKeepsItsReason(t *testing.T) {
	for reason, want := range map[string]Origin{
		"train on 1 message": {Training, 1}, "train on 12,000 messages": {Training, 12000}, "": {},
		"empty":                     {Event: Empty},
		"single lessons":            {Event: SingleLessons},
		"retrain":                   {Event: Retraining},
		"new feature settings":      {Event: NewSettings},
		"rollback":                  {Event: Rollback},
		"restore suspended lessons": {Event: Restoring},
		"promote the candidate":     {Event: Promotion},
		"import a backup":           {Event: BackupImport},
		"changes from another node": {Event: OtherNode},
	} {
		var old, again Version
		field := fmt.Sprintf(`"reason":%q`, reason)
		if err := json.Unmarshal([]byte(`{"number":3,`+field+`}`), &old); err != nil || old != (Version{Number: 3, Origin: want}) {
			t.Errorf("%q is read as %+v, %v", reason, old, err)
		}
		written, err := json.Marshal(old)
		if err != nil || !strings.Contains(string(written), field) || json.Unmarshal(written, &again) != nil || again != old {
			t.Errorf("%q is written as %s, %v", reason, written, err)
		}
	}
}
