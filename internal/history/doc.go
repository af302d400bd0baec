// Package history keeps every verdict for a while, and what people later said
// about the mail.
//
// Verdicts are queued on the mail's path and written in batches by one
// goroutine. The SQLite file holds them three ways:
//
//   - a row each, in order of recording, with no index to keep up;
//   - blocks of consecutive verdicts laid out a field at a time, so that a
//     search reads a million subjects as a thousand strings (block.go);
//   - counters by the hour, from which reports are made (counters.go).
package history
