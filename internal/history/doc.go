// Package history keeps every verdict for a while, and what people later said
// about the mail.
//
// Verdicts are queued on the mail's path and written in batches by one
// goroutine. The SQLite file has a row for each, and counters by the hour, which
// outlast the rows and from which reports are made.
package history
