package postfix

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A Fate is what Postfix's log says became of a mail.
type Fate int

// The fates.
const (
	Unknown   Fate = iota // it is still in the queue, or not in the log
	Delivered             // to one address at least
	Bounced
)

// Fates looks up, by their Message-IDs, mails that were submitted since some
// time. It reads maillog_file, or the journal if Postfix has none.
func (c *Config) Fates(ctx context.Context, since time.Time, messageIDs []string) (map[string]Fate, error) {
	if path := c.Main["maillog_file"]; path != "" {
		if strings.HasPrefix(path, "/dev/") {
			return nil, fmt.Errorf("maillog_file is %s, which cannot be read back", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return readFates(file, messageIDs)
	}
	const mailFacility = "SYSLOG_FACILITY=2"
	journal := exec.CommandContext(ctx, "journalctl", "--quiet", "--output=cat", fmt.Sprint("--since=@", since.Unix()), mailFacility)
	log, err := journal.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := journal.Start(); err != nil {
		return nil, err
	}
	fates, err := readFates(log, messageIDs)
	_ = log.Close() // so that journalctl ends, if reading did early
	return fates, errors.Join(err, journal.Wait())
}

// logLine has a queue ID, and then a Message-ID or a status.
var logLine = regexp.MustCompile(`^(?:.*?\]: )??([0-9A-Za-z]{6,32}): (?:message-id=(\S*)|(?:to|from)=<.*?, status=([a-z-]+))`)

func readFates(log io.Reader, messageIDs []string) (map[string]Fate, error) {
	// A content filter or a forward gives a mail a new queue ID. The last one counts.
	fates, lastID, carries := map[string]Fate{}, map[string]string{}, map[string]string{}
	for _, id := range messageIDs {
		fates[id] = Unknown
	}
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		match := logLine.FindStringSubmatch(lines.Text())
		if match == nil {
			continue
		}
		queueID, messageID, status := match[1], strings.Trim(match[2], "<>"), match[3]
		if status == "" {
			delete(carries, queueID) // short IDs come again
			if _, wanted := fates[messageID]; wanted {
				fates[messageID], lastID[messageID], carries[queueID] = Unknown, queueID, messageID
			}
		} else if id := carries[queueID]; lastID[id] == queueID && fates[id] != Delivered {
			switch status {
			case "sent":
				fates[id] = Delivered
			case "bounced", "expired", "force-expired":
				fates[id] = Bounced
			}
		}
	}
	return fates, lines.Err()
}
