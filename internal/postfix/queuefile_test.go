package postfix

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func encode(kind byte, data string) string {
	return string(binary.AppendUvarint([]byte{kind}, uint64(len(data)))) + data
}

const pointerLength = 17 // of a whole record

func pointer(offset int) string { return encode(recordPointer, fmt.Sprintf("%15d", offset)) }

// sample returns a queue file in which a milter has put a header before the
// sender's first one, which Postfix then moves to the end of the file too.
func sample() []byte {
	size := func(length, offset int) string { return encode(recordSize, fmt.Sprintf("%15d %15d", length, offset)) }
	envelope := encode(recordTime, "1800000000 5") + encode(recordSender, "ann@example.org") + encode(recordContent, "")
	start := len(size(0, 0) + envelope)
	rest := encode(recordLinePart, "Subject: cut") + encode(recordLine, " here") + encode(recordLine, "\tfolded") + encode(recordLine, "") + encode(recordLine, "Body: no")
	trailer := encode(recordExtra, "") + encode(recordRecipient, "bob@example.test") + encode(recordEnd, "")
	return []byte(size(pointerLength+len(rest), start) + envelope + pointer(start+pointerLength+len(rest+trailer)) + rest + trailer +
		encode(recordLine, "Added: 1") + encode(recordLine, "Moved: 2") + pointer(start+pointerLength))
}

func open(file []byte) *queueFile { return newQueueFile(bytes.NewReader(file), int64(len(file))) }

func TestOnlyWhatAMilterAddedCountsAsItsOwn(t *testing.T) {
	m, err := open(sample()).message()
	want := []Field{{"Added", "1", true}, {"Moved", "2", false}, {"Subject", "cut here\n\tfolded", false}}
	if err != nil || !slices.Equal(m.Fields, want) || len(m.Recipients) != 1 || m.Recipients[0].Address != "bob@example.test" || string(m.BodyStart) != "Body: no\n" || m.Arrived.Unix() != 1800000000 {
		t.Errorf("read %+v, %v", m, err)
	}
}

func TestAFloodOfFieldsIsCutButHidesNoneOfAMilters(t *testing.T) {
	flood := strings.Repeat(encode(recordLine, "A: b")+encode(recordLine, " c"), maxSendersHeader)
	end := encode(recordExtra, "")
	added := encode(recordLine, "Added: 1") + encode(recordLine, "\t2") + pointer(len(flood)+pointerLength)
	q := open([]byte(flood + pointer(len(flood)+pointerLength+len(end)) + end + added))
	q.contentEnd = int64(len(flood) + pointerLength)
	fields, _, err := q.header()
	if err != nil || len(fields) != maxSendersHeader/len("A: b\n c\n")+1 {
		t.Fatalf("read %d fields, %v", len(fields), err)
	}
	if got, want := fields[len(fields)-2:], []Field{{"A", "b\n c", false}, {"Added", "1\n\t2", true}}; !slices.Equal(got, want) {
		t.Errorf("the last fields are %+v", got)
	}
}

func TestAQueueFileThatIsCutShortNeverReadsAsWhole(t *testing.T) {
	for cut := range len(sample()) {
		if err := open(sample()[:cut]).writeContent(io.Discard); !errors.Is(err, errDamaged) {
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
}

func FuzzADamagedQueueFileNeitherHangsNorSwells(f *testing.F) {
	for cut := range len(sample()) {
		f.Add(sample()[:cut])
	}
	f.Add(sample())
	f.Add([]byte(encode(recordContent, "") + encode(recordLine, "A: "+strings.Repeat("loop", 900)) + pointer(2)))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, headerErr := open(file).message()
		var content bytes.Buffer
		if err := open(file).writeContent(&content); content.Len() > len(file) {
			t.Errorf("%d bytes of content from a file of %d: %v, %v", content.Len(), len(file), headerErr, err)
		}
	})
}

func TestHeldMailReadsAsPostcatPrintsItAndStrayFilesArePassedOver(t *testing.T) {
	p := testenv.StartPostfix(t, testenv.PostfixOptions{Main: []string{"smtpd_sender_restrictions = check_sender_access static:HOLD"}})
	var ids []string
	for _, text := range []string{"", "no header\n", "A: b\n c\n\n" + strings.Repeat("long ", 2000) + "\n.\n\xff\x00\n", "A:" + strings.Repeat("x", 5000) + "\n"} {
		ids = append(ids, p.Send(testenv.Envelope{}, text).QueueID())
	}
	hold := filepath.Join(p.QueueDir, "hold")
	if err := errors.Join(
		os.WriteFile(filepath.Join(hold, "DAMAGED"), sample()[:40], 0o700),
		os.WriteFile(filepath.Join(hold, "UNFINISHED"), sample(), 0o600),
		os.Symlink(ids[0], filepath.Join(hold, "ALINK0")),
	); err != nil {
		t.Fatal(err)
	}
	queue, err := Instance{p.ConfigDir}.HoldQueue(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for m, err := range queue.Messages(t.Context()) {
		var content strings.Builder
		contentErr := queue.WriteContent(&content, m.ID)
		if count++; err != nil || contentErr != nil || content.String() != string(p.Queued(m.ID)) {
			t.Errorf("%s reads as %q (%v, %v), but postcat prints %q", m.ID, &content, err, contentErr, p.Queued(m.ID))
		}
	}
	if count != len(ids) {
		t.Errorf("read %d mails, want %d", count, len(ids))
	}
	for _, id := range []string{"DAMAGED", "UNFINISHED", "ALINK0", "ALL", "../hold/" + ids[0]} {
		if err := queue.WriteContent(io.Discard, id); err == nil {
			t.Errorf("%s was read as a mail", id)
		}
	}
}
