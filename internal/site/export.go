package site

import (
	"fmt"
	"os"
	"path/filepath"

	"bayesmilter/internal/history"
	"bayesmilter/model"
)

// CheckExport refuses a path at which an export would take the place of part of the state.
func CheckExport(stateDir, path string) error {
	state, _ := os.Stat(stateDir)
	folder, name := filepath.Split(path)
	if target, _ := os.Stat(folder + "."); !os.SameFile(state, target) {
		return nil
	}
	for _, own := range []string{model.LessonsFile, model.SnapshotFile, history.FileName, correspondentsFile, taughtSendersFile} {
		if name == own || name == own+"-wal" || name == own+"-shm" {
			return fmt.Errorf("an export cannot take the place of %s: name a file of its own", path)
		}
	}
	return nil
}
