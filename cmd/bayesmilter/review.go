package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/width"

	"bayesmilter/internal/control"
	"bayesmilter/internal/history"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

func newReviewCommand(a *app) *cobra.Command {
	sel := site.Selection{Reports: true}
	var list, asJSON bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Label the mail that the filter was unsure of",
		Long: `Go through users' reports that nothing has borne out yet, and then the mail that
scored within 2 of the tag threshold, most doubtful first and one of each
campaign. Each answer is learned at once.

  s  spam      h  ham (good mail)      n or space  skip
  u  undo      m  show all the text    q           quit

The keys may also be piped in, with a space or a line break after each.`,
		Example: "  bayesmilter review\n  bayesmilter review --flagged\n  bayesmilter review --list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if sel.Limit < 1 || sel.Limit > history.MaxPage {
				return fmt.Errorf("--limit must be from 1 to %d", history.MaxPage)
			}
			queue, err := ask(a, cmd, site.Read, (*site.Site).ReviewQueue, sel)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSONLines(cmd.OutOrStdout(), queue.Records)
			case len(queue.Records) == 0:
				fmt.Fprintln(cmd.OutOrStdout(), "No mail is waiting for review.")
				return nil
			case list:
				return printVerdicts(cmd.OutOrStdout(), queue.Records)
			}
			return a.withSite(cmd, site.Write, func(client *control.Client) error {
				return (&reviewer{cmd: cmd, client: client, queue: queue}).run()
			})
		},
	}
	cmd.Flags().BoolVar(&sel.Flagged, "flagged", false, "check a random sample of the mail that reached a threshold instead")
	cmd.Flags().IntVar(&sel.Limit, "limit", 100, "take at most `N` messages")
	cmd.Flags().BoolVar(&list, "list", false, "only list the mail")
	cmd.Flags().BoolVar(&asJSON, "json", false, "only list the mail, as JSON")
	return cmd
}

// A reviewer is one person's way through a queue.
type reviewer struct {
	cmd    *cobra.Command
	client *control.Client
	queue  history.Queue
	keys   *keyboard
	steps  []reviewStep // one for each message left behind
}

type reviewStep struct {
	skipped bool
	label   model.Label
	undo    site.Reviewed
}

// How much text fits a small terminal along with the rest.
const (
	excerptRows    = 13
	excerptColumns = 76
)

func (r *reviewer) run() (err error) {
	if r.keys, err = openKeyboard(r.cmd); err != nil {
		return err
	}
	defer r.keys.close()
	for more, whole := true, false; more && err == nil; {
		if err = r.show(whole); err == nil {
			key := r.keys.next(r.cmd.Context(), r.choices())
			more, whole = key != 'q', key == 'm'
			err = r.act(key)
		}
	}
	var taught [2]int
	for _, step := range r.steps {
		if !step.skipped {
			taught[step.label]++
		}
	}
	r.printf("\nLearned %d spam and %d ham; %d still waiting.\n", taught[model.Spam], taught[model.Ham], r.queue.Waiting-taught[model.Spam]-taught[model.Ham])
	return err
}

func (r *reviewer) printf(format string, args ...any) {
	fmt.Fprintf(r.cmd.OutOrStdout(), format, args...)
}

func (r *reviewer) atEnd() bool { return len(r.steps) == len(r.queue.Records) }

func (r *reviewer) choices() string {
	if r.atEnd() {
		return "uq"
	}
	return "shnumq"
}

func (r *reviewer) act(key rune) (err error) {
	ctx := r.cmd.Context()
	switch key {
	case 's', 'h':
		step := reviewStep{label: model.Ham}
		if key == 's' {
			step.label = model.Spam
		}
		if step.undo, err = control.Call(ctx, r.client, (*site.Site).Review, site.LabellingOf(&r.queue.Records[len(r.steps)], step.label)); err == nil {
			r.steps = append(r.steps, step)
			r.printf("learned as %s\n", step.label)
		}
	case 'n':
		r.steps = append(r.steps, reviewStep{skipped: true})
		r.printf("skipped\n")
	case 'u':
		if len(r.steps) == 0 {
			r.printf("nothing to undo\n")
			return nil
		}
		if last := r.steps[len(r.steps)-1]; !last.skipped {
			// Someone else's later lesson stays, which need not end the review.
			if _, err := control.Call(ctx, r.client, (*site.Site).UndoReview, last.undo); err != nil {
				r.printf("not undone: %v\n", err)
				return nil
			}
		}
		r.steps = r.steps[:len(r.steps)-1]
		r.printf("undone\n")
	}
	return err
}

func (r *reviewer) show(whole bool) error {
	if r.atEnd() {
		r.printf("\nThat was the last.  [u]ndo  [q]uit: ")
		return nil
	}
	e := &r.queue.Records[len(r.steps)]
	doc, err := control.Call(r.cmd.Context(), r.client, (*site.Site).ReviewText, site.LabellingOf(e, model.Ham))
	if err != nil {
		return fmt.Errorf("the next mail is no longer at hand, so start the review again: %w", err)
	}
	id := e.ID.String()
	if e.ID.IsZero() {
		id = "no verdict on this host"
	}
	r.printf("\n── %d of %d ── score %s ── %s ── %s\n", len(r.steps)+1, len(r.queue.Records), policy.FormatScore(e.Score), e.Time.Format(time.DateTime), id)
	r.printf("From:    %s\nTo:      %s\nSubject: %s\n", shorten(doc.Header("from"), 140), shorten(strings.Join(e.Recipients, ", "), 70), shorten(e.Subject, 140))
	if e.Mark.Source == history.Reported {
		r.printf("Report:  %s, by %s\n", e.Mark.Label, shorten(e.Mark.User, 70))
	}
	if len(doc.Attachments) > 0 {
		r.printf("Files:   %d, such as %s\n", len(doc.Attachments), shorten(doc.Attachments[0].Name, 50))
	}
	if len(doc.Links) > 0 {
		r.printf("Links:   %d, such as %s\n", len(doc.Links), shorten(doc.Links[0].URL, 50))
	}
	r.printf("\n%s\n[s]pam  [h]am  [n]ext  [u]ndo  [m]ore  [q]uit: ", excerpt(doc.WholeText(), whole))
	return nil
}

// excerpt sets a mail's text off by a bar, so that it cannot pose as a prompt.
func excerpt(text string, whole bool) string {
	var rows []string
	for line := range strings.Lines(text) {
		for line = strings.TrimSpace(plain.Line(line)); line != ""; {
			n := fitRow(line)
			rows, line = append(rows, "│ "+line[:n]+"\n"), strings.TrimSpace(line[n:])
		}
	}
	if !whole && len(rows) > excerptRows {
		rows = append(rows[:excerptRows-1], "│ …\n")
	}
	return strings.Join(rows, "")
}

// fitRow returns how many bytes of line go on one row. It breaks at a space
// or a Chinese character, which takes two columns.
func fitRow(line string) int {
	columns, lastBreak := 0, 0
	for i, r := range line {
		kind := width.LookupRune(r).Kind()
		wide := kind == width.EastAsianWide || kind == width.EastAsianFullwidth
		if columns++; wide {
			columns++
		}
		if wide || r == ' ' {
			lastBreak = i
		}
		if columns > excerptColumns {
			return cmp.Or(lastBreak, i)
		}
	}
	return len(line)
}
