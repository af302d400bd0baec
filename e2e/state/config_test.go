package state

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestConfigCheckJudgesOnlyTheCredentialsThatItMayRead(t *testing.T) {
	testenv.RequireRoot(t)
	dir := testenv.Dir(t)
	authority, _ := testenv.Certificate(t, dir)
	empty := testenv.WriteFile(t, filepath.Join(dir, "password"), "")
	testenv.Check(t, os.Chmod(empty, 0o600))
	d := testenv.NewDaemon(t, fmt.Sprintf("[cluster]\nurl = 'rediss://localhost'\nca_file = %q\npassword_file = %q", authority, empty))
	testenv.WantFailure(t, d.Try("", "config", "check"), "cluster.password_file", "one line")

	testenv.WantText(t, testenv.Capture(t, testenv.As(testenv.Nobody, d.Command("config", "check"))).Output(t), "is OK")
}
