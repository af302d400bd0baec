package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GTUBE is the standard test string, which every filter takes for spam.
const GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

// A Mail is a message as Postfix stores it, with LF line ends.
type Mail string

// fields returns the header fields, each with its continuation lines.
func (m Mail) fields() (fields []string) {
	for line := range strings.Lines(string(m)) {
		switch {
		case strings.TrimRight(line, "\r\n") == "":
			return fields
		case len(fields) > 0 && (line[0] == ' ' || line[0] == '\t'):
			fields[len(fields)-1] += line
		default:
			fields = append(fields, line)
		}
	}
	return fields
}

// Headers returns the unfolded value of every field with that name.
func (m Mail) Headers(name string) (values []string) {
	for _, field := range m.fields() {
		if key, value, _ := strings.Cut(field, ":"); strings.EqualFold(strings.TrimSpace(key), name) {
			values = append(values, strings.TrimSpace(strings.ReplaceAll(value, "\n", "")))
		}
	}
	return values
}

// Header returns the first of [Mail.Headers], or "".
func (m Mail) Header(name string) string {
	return append(m.Headers(name), "")[0]
}

// Without returns the message less every field with one of the names.
func (m Mail) Without(names ...string) Mail {
	var kept strings.Builder
	length := 0
	for _, field := range m.fields() {
		length += len(field)
		key, _, _ := strings.Cut(field, ":")
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) }) {
			kept.WriteString(field)
		}
	}
	return Mail(kept.String()) + m[length:]
}

// AsSent returns a delivered message less the fields that Postfix put on top.
func (m Mail) AsSent() Mail {
	length := 0
	for _, field := range m.fields() {
		length += len(field)
		if strings.HasPrefix(field, "Received:") {
			break
		}
	}
	return m[length:]
}

// QueueID returns the ID in the topmost Received field.
func (m Mail) QueueID() string {
	words := strings.Fields(m.Header("Received"))
	if i := slices.Index(words, "id"); i >= 0 && i+1 < len(words) {
		return strings.TrimSuffix(words[i+1], ";")
	}
	return ""
}

// InboxFiles returns the paths of the messages delivered so far.
func (p *Postfix) InboxFiles() []string {
	p.t.Helper()
	paths, err := filepath.Glob(filepath.Join(p.Maildir, "new", "*"))
	check(p.t, err)
	return paths
}

// Inbox returns the messages delivered so far.
func (p *Postfix) Inbox() (inbox []Mail) {
	p.t.Helper()
	for _, path := range p.InboxFiles() {
		text, err := os.ReadFile(path)
		check(p.t, err)
		inbox = append(inbox, Mail(text))
	}
	return inbox
}

// Delivered waits for the message with that queue ID to reach the inbox.
func (p *Postfix) Delivered(queueID string) (found Mail) {
	p.t.Helper()
	if queueID == "" {
		p.t.Fatal("the message was not accepted")
	}
	Eventually(p.t, "the delivery of "+queueID, func() bool {
		for _, found = range p.Inbox() {
			if found.QueueID() == queueID {
				return true
			}
		}
		return false
	})
	return found
}

// Queue returns the name of the queue that each undelivered message is in, by
// queue ID.
func (p *Postfix) Queue() map[string]string {
	p.t.Helper()
	queue := map[string]string{}
	for line := range strings.Lines(p.Run("postqueue", "-j")) {
		var entry struct {
			Queue string `json:"queue_name"`
			ID    string `json:"queue_id"`
		}
		check(p.t, json.Unmarshal([]byte(line), &entry))
		queue[entry.ID] = entry.Queue
	}
	return queue
}

// Held returns the queue IDs of the messages in the hold queue.
func (p *Postfix) Held() (ids []string) {
	p.t.Helper()
	for id, queue := range p.Queue() {
		if queue == "hold" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Queued returns a message that is in a queue.
func (p *Postfix) Queued(queueID string) Mail {
	p.t.Helper()
	return Mail(p.Run("postcat", "-bhq", queueID))
}

// Settle waits until every message that is not held has been delivered.
func (p *Postfix) Settle() {
	p.t.Helper()
	Eventually(p.t, "the queue to empty", func() bool {
		for _, queue := range []string{"incoming", "active"} {
			entries, err := os.ReadDir(filepath.Join(p.QueueDir, queue))
			check(p.t, err)
			if len(entries) > 0 {
				return false
			}
		}
		return true
	})
}
