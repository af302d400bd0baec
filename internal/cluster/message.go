package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"bayesmilter/model"
)

// format changes whenever a node could misread another's messages or digests.
const format = 2

// Streams are bounded by age as well as length, so that mail text does not
// linger in Redis.
const (
	streamLength = 1000
	streamAge    = 5 * time.Minute
	inboxLength  = 100
	inboxAge     = time.Minute
)

// A message is one entry of a stream.
type message struct {
	Kind     kind
	From     string
	Settings string // under which the lessons were weighed
	Request  int64  // ties a reply to its request

	Lessons   []model.Lesson
	Documents [][]byte
	Entries   []model.Entry

	Buckets []int     // that a request asks for, or that its reply covers in full
	Held    []holding // what the asker has in them
}

type kind uint8

const (
	change  kind = iota // a few lessons or entries
	bulk                // the weights of a retrain, rollback or import, without documents
	request             // for what the sender lacks
	reply
)

type holding struct {
	Key      model.Key
	Document model.Digest
	Stamp    model.Stamp
}

// post adds a message to a stream, as part of a pipeline.
func (n *Node) post(ctx context.Context, pipe redis.Pipeliner, key string, m message) error {
	m.From, m.Settings = n.id, n.learner.Live().Settings()
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(m); err != nil {
		return err
	}
	length, age := int64(inboxLength), inboxAge
	if key == streamKey {
		length, age = streamLength, streamAge
	}
	pipe.XAdd(ctx, &redis.XAddArgs{Stream: key, MaxLen: length, Values: map[string]any{
		"format": format, "from": m.From, "settings": m.Settings, "body": body.Bytes(),
	}})
	pipe.Expire(ctx, key, age)
	return nil
}

// send posts a message to one node.
func (n *Node) send(ctx context.Context, to string, m message) error {
	_, err := n.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error { return n.post(ctx, pipe, inboxPrefix+to, m) })
	return err
}

// open decodes an entry, unless it is our own or from a node that differs.
func (n *Node) open(entry redis.XMessage) (m message, ok bool, err error) {
	body, _ := entry.Values["body"].(string)
	if entry.Values["from"] == n.id || entry.Values["format"] != strconv.Itoa(format) || entry.Values["settings"] != n.learner.Live().Settings() {
		return m, false, nil
	}
	err = gob.NewDecoder(bytes.NewReader([]byte(body))).Decode(&m)
	return m, err == nil, err
}

// streamID returns the ID that a stream's entries have from a time on.
func streamID(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) + "-0" }
