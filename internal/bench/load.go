package bench

import (
	"iter"
	"math/rand/v2"

	"bayesmilter/internal/corpus"
)

// MaxMail is how many bytes of mail a run holds in memory.
const MaxMail = 512 << 20

// Load prepares mail for [Run], and reports whether all of it fitted in
// [MaxMail]. It shuffles, always in the same way, so that a short run is a fair
// sample and two runs send the same messages.
func Load(mail iter.Seq2[corpus.Raw, error], target Target) (messages []Send, whole bool, err error) {
	size := 0
	for raw, err := range mail {
		if err != nil {
			return nil, false, err
		}
		if size += len(raw.Data); size > MaxMail {
			break
		}
		messages = append(messages, target(raw.Data))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
	return messages, size <= MaxMail, nil
}
