package milter

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestSpooledContentComesWholeAndPlacesAreGivenBack(t *testing.T) {
	faults := map[string]func(*spool){
		"none":         func(*spool) {},
		"no temp file": func(*spool) { t.Setenv("TMPDIR", "/absent") },
		"a write fails": func(s *spool) {
			if s.file != nil {
				defer s.file.Close()
				s.file, _ = os.Open(readOnlyCopy(t, s.file))
			}
		},
	}
	for name, fault := range faults {
		t.Setenv("TMPDIR", t.TempDir())
		lanes, content := newLanes(), make([]byte, 3*smallMessage)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		spools, got := make([]spool, 2*maxSmall), make([]bytes.Buffer, 2*maxSmall)
		for i := range spools {
			spools[i].lanes = lanes
			size := 0
			for piece := range slices.Chunk(content, 1000) {
				if size += len(piece); size == 50_000 {
					fault(&spools[i])
				}
				if err := spools[i].pass(&got[i], piece, int64(size)); err != nil {
					t.Fatal(err)
				}
			}
			if name == "none" && i >= maxLarge+maxSmall && got[i].Len() > 0 {
				t.Errorf("message %d has streamed, though no lane had a place", i)
			}
			if streamed := got[i].Len() == len(content); streamed != (i < maxLarge || name != "none") {
				t.Errorf("with fault %q, message %d has passed on %d bytes before its end", name, i, got[i].Len())
			}
		}
		for i := range slices.Backward(spools) { // the last to begin ends first
			if err := spools[i].finish(&got[i]); err != nil || !bytes.Equal(got[i].Bytes(), content) {
				t.Errorf("with fault %q, message %d came as %d other bytes (%v)", name, i, got[i].Len(), err)
			}
			spools[i].release()
		}
		if taken := len(lanes.small) + len(lanes.large) + len(lanes.replaying); taken != 0 {
			t.Errorf("with fault %q, %d places stay taken", name, taken)
		}
	}
}

func readOnlyCopy(t *testing.T, f *os.File) (path string) {
	var content bytes.Buffer
	path = t.TempDir() + "/copy"
	if _, err := f.Seek(0, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := content.ReadFrom(f); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content.Bytes(), 0o400); err != nil {
		t.Fatal(err)
	}
	return path
}
