package mailstore

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/plain"
)

// WriteMailboxes writes a table of what each mailbox has, and how much of that is to be read.
func (s *Store) WriteMailboxes(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MAILBOX\tSPAM\tHAM\tSENT\tUNREAD\tJUNK FOLDERS")
	for _, m := range s.used() {
		fmt.Fprint(table, plain.Line(m.Name))
		for _, c := range []class{spam, ham, sent} {
			if fresh := len(m.fresh(c)); fresh < m.found[c] {
				fmt.Fprintf(table, "\t%d of %d", fresh, m.found[c])
			} else {
				fmt.Fprintf(table, "\t%d", fresh)
			}
		}
		fmt.Fprintf(table, "\t%d\t%s\n", m.passed.unread, folderNames(corpus.Junk, m))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// folderNames lists the distinct names of the folders that have a role.
func folderNames(role corpus.Role, mailboxes ...*mailbox) string {
	const shown = 8
	var names []string
	for _, m := range mailboxes {
		for _, f := range m.Folders {
			if f.Role == role && len(names) <= shown && !slices.Contains(names, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	if len(names) > shown {
		names[shown] = "..."
	}
	return plain.Line(strings.Join(names, ", "))
}

// WriteSummary writes what the survey found, and what it leaves out.
func (s *Store) WriteSummary(w io.Writer) {
	row := func(name, text string) { fmt.Fprintf(w, "%-11s %s\n", name, text) }
	var found, fresh [classes]int
	var p passed
	var capped []*mailbox
	used := s.used()
	for _, m := range used {
		for c := range class(classes) {
			found[c] += m.found[c]
			fresh[c] += len(m.fresh(c))
		}
		if m.sample[ham].floor != 0 || m.sample[spam].floor != 0 || len(m.withheld) > 0 {
			capped = append(capped, m)
		}
		p = passed{p.unread + m.passed.unread, p.trash + m.passed.trash, p.drafts + m.passed.drafts, p.doubtful + m.passed.doubtful, p.markedJunk + m.passed.markedJunk}
	}
	counts := func(n [classes]int) string { return fmt.Sprintf("%d spam, %d ham, %d sent", n[spam], n[ham], n[sent]) }
	row("Found", counts(found)+" in "+english.Plural(len(used), "mailbox", "mailboxes"))
	if p.unread+p.trash+p.drafts > 0 {
		row("Left out", fmt.Sprintf("%d unread, %d in the trash, %s", p.unread, p.trash, english.Plural(p.drafts, "draft", "")))
	}
	if p.markedJunk > 0 {
		row("Left out", fmt.Sprintf("%d marked as junk, but not in a junk folder", p.markedJunk))
	}
	if p.doubtful > 0 {
		row("Left out", fmt.Sprintf("%d in folders that may or may not hold spam (%s): give those as --spam or --ham", p.doubtful, folderNames(corpus.Doubtful, used...)))
	}
	for _, m := range s.mailboxes {
		if m.leftOut != "" {
			row("Left out", plain.Line(m.Name+": "+m.leftOut))
		}
	}
	if len(capped) > 0 {
		row("Sampled", "the newest mail of "+english.Plural(len(capped), "mailbox", "mailboxes")+", to keep to the caps and let none outweigh the rest")
	}
	if fresh != found {
		row("To read", counts(fresh))
	}
}
