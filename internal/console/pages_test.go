package console

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	v := signedIn(t, "")
	v.get("/").want(200, "bayesmilter train", "bayesmilter doctor")
	v.get("/history").want(200, "smtpd_milters")
	v.get("/review").want(200, "Nothing to review")
	v.get("/quarantine").want(503, "bayesmilter-helper.socket")
	v.get("/model").want(200, "bayesmilter train")
	v.get("/history/0123456789").want(404, "may have expired")
	v.get("/quarantine/..%2Fetc").want(404)
	v.get("/nowhere").want(404, "menu")

	v = signedIn(t, "[history]\ndays = false")
	for _, path := range []string{"/", "/history", "/review"} {
		v.get(path).want(200, "History is off", "Set days")
	}
}

func TestHistoryIsSearchedAndPaged(t *testing.T) {
	v := signedIn(t, "")
	id := v.mail(7, "代开发票", "text")
	for i := range 60 {
		v.mail(-5, fmt.Sprintf("Minutes %02d", i), "text")
	}
	first := v.get("/history?find=minutes&recipient=").want(200, "Minutes 59", "!Minutes 00", "!Newest")
	v.get("/history"+first.find(`href="([^"]*)" rel="next"`)).want(200, "Minutes 00", "!Minutes 59", "!发票", "!Older", "Newest")
	for _, query := range []string{"find=发票", "action=tag", "min=6.5&since=1h", "find=" + id} {
		v.get("/history?"+query).want(200, "代开发票", "!Minutes")
	}
	v.get("/history?label=spam").want(200, "Nothing matches")
	for _, query := range []string{"since=soon", "min=NaN", "action=burn", "before=x"} {
		v.get("/history?"+query).want(400, "could not be read", "!Minutes")
	}
}

func TestAMessageIsTaughtFlippedAndForgotten(t *testing.T) {
	v := signedIn(t, "")
	path := "/history/" + v.mail(6, "Prize", "claim your lottery prize")
	v.get(path).want(200, "claim your lottery prize", "reaches the threshold for “Tag”, 5.0", "It came in shadow", "!Forget")
	v.post(path, "label", "spam").want(200, "Learned as spam", "corrected by an administrator").find(`<mark class="spam[^>]*>([^<]*(lottery|prize))`)
	v.wantLessons(1, 0)
	stale := v.get(path).value("lesson")
	lesson := v.post(path, "label", "ham").want(200, "Learned as ham", "The model has changed since").value("lesson")
	v.post(path, "label", "forget", "lesson", stale).want(200, "out of date", "!forgotten")
	v.wantLessons(0, 1)
	v.post(path, "label", "forget", "lesson", lesson).want(200, "forgotten", "!Lesson:")
	v.post(path, "label", "forget", "lesson", lesson).want(200, "out of date", "!forgotten")
	v.wantLessons(0, 0)
}

// nextMillisecond waits for history's clock to move on.
func nextMillisecond(t *testing.T) {
	now := time.Now().UnixMilli()
	testenv.Eventually(t, "the next millisecond", func() bool { return time.Now().UnixMilli() > now })
}

func forwardOf(mail string) string {
	return "From: colleague@example.test\nSubject: Fwd\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nIs this spam?\n--b\nContent-Type: message/rfc822\n\n" + mail + "\n--b--\n"
}

func TestMailWithoutKeptTextIsTaughtFromItsOwnFileOnly(t *testing.T) {
	const mail = "From: ann@example.org\nSubject: Lunch\n\nsure ham keeps no text\n"
	mbox := "From a Mon Jan  4 09:00:00 2027\n" + testenv.Sample(1) + "\nFrom a Mon Jan  4 09:00:00 2027\n" + mail
	for _, file := range []string{mail, "Delivered-To: user@example.test\r\n" + strings.ReplaceAll(mail, "\n", "\r\n"), mbox, forwardOf(mail)} {
		v := signedIn(t, "")
		path := "/history/" + v.mail(-9, "Lunch", "sure ham keeps no text\n")
		v.get(path).want(200, "Lunch", "was not kept", "history.keep_text all", "!sure ham")
		v.post(path, "label", "spam").want(200, "could not be done", "Choose its file")
		v.upload(path, testenv.Sample(1), "label", "spam").want(200, "nothing was learned", "Teach it as")
		v.wantLessons(0, 0)
		v.upload(path, file, "label", "spam").want(200, "Learned as spam", "Lesson: Spam", "sure ham keeps no text")
		v.wantLessons(1, 0)
	}
}

func TestExplainTeachesAForwardOnlyAfterAsking(t *testing.T) {
	v := signedIn(t, "")
	forward := v.upload("/explain", forwardOf(testenv.Sample(1))).want(200, "Another mail is attached")
	v.post("/explain/teach", "sample", forward.value("sample"), "label", "spam").want(200, "Teach the forward itself?")
	v.wantLessons(0, 0)
	attached := v.get("/"+forward.find(`id="forwarded" href="([^"]*)"`)).want(200, "sender1@example.org", "!colleague")
	v.post("/explain/teach", "sample", attached.value("sample"), "here", attached.value("here"), "label", "spam").want(200, "Learned as spam", "sender1@example.org")
	v.wantLessons(1, 0)
	for range keptSamples {
		v.post("/explain", "text", "hello")
	}
	v.get(attached.value("here")).want(404, "no longer kept")
}

func TestACorrectionThatCannotChangeTheVerdictSaysSo(t *testing.T) {
	v := signedIn(t, "")
	v.post("/history/"+v.mail(1000, "Test", testenv.GTUBE), "label", "ham").want(200, "Learned as ham. But", "outweighs the GTUBE")
	path := "/history/" + v.mail(6, "Minutes", "of the meeting")
	v.post(path, "label", "ham").want(200, "Learned as ham", "!But")
	v.post("/lists", "list", "block", "entries", "ann@example.org")
	v.post(path, "label", "ham").want(200, "while ann@example.org is on the list “Block”")
	v.post(path, "label", "spam").want(200, "Learned as spam", "!But")

	v.post("/lists", "list", "block", "entries", "192.0.2.0/24")
	doc := testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(2)), mime.Options{}))
	blocked := history.Record{ID: history.NewID(time.Now()), Verdict: v.site.Policy().Decide(policy.Input{Client: netip.MustParseAddr("192.0.2.7")})}
	blocked.Model = "v0"
	v.site.History().Record(blocked, doc)
	v.post("/history/"+blocked.ID.String(), "label", "ham").want(200, "while 192.0.2.0/24 is on the list")
	v.post("/lists/remove", "entry", "192.0.2.0/24")
	v.post("/history/"+blocked.ID.String(), "label", "ham").want(200, "Learned as ham", "!But")

	v = signedIn(t, "[actions]\ntag = 900")
	v.post("/history/"+v.mail(901, "Prize", "claim it"), "label", "spam").want(200, "But it still scores")
}

func TestReviewGoesByDoubtAndUndoRestoresTheEarlierLesson(t *testing.T) {
	v := signedIn(t, "")
	// A copy of the first mail was trained on before this one came.
	earlier := testenv.Must(v.site.Verdict(t.Context(), v.mail(30, "Newsletter", "garden tools in spring")))
	staged := testenv.Must(v.site.Learner().Stage(t.Context(), []*mime.Document{earlier.Document}))
	testenv.Must(v.site.Learner().Import(t.Context(), learner.Import{Messages: staged, Role: model.ByImport}))
	nextMillisecond(t)
	second, first := v.mail(6, "Invoice", "payment is due on Friday"), v.mail(5, "Newsletter", "garden tools in spring")

	v.get("/review").want(200, "2 waiting", "garden tools", "!Undo")
	for range 2 { // a double click
		v.post("/review", "id", first, "label", "spam").want(200, "1 waiting", "payment is due", "Undo")
	}
	v.wantLessons(1, 0)
	v.post("/review", "id", second, "label", "skip").want(200, "Only skipped mail is left")
	v.post("/review/undo", "id", first).want(200, "out of date")
	v.post("/review/undo", "id", second).want(200, "payment is due")
	v.post("/review/undo", "id", first).want(200, "garden tools", "Lesson: Ham, from training", "!Undo")
	v.wantLessons(0, 1)
}

func TestUndoLeavesAnotherAdministratorsLaterLesson(t *testing.T) {
	v := signedIn(t, "")
	id := v.mail(5, "Newsletter", "garden tools in spring")
	v.post("/review", "id", id, "label", "spam")
	v.post("/history/"+id, "label", "ham")
	v.post("/review/undo", "id", id).want(200, "out of date", "!Undo")
	v.wantLessons(0, 1)
}

func TestAReportWithoutAVerdictIsReviewedSkippedAndUndone(t *testing.T) {
	v := signedIn(t, "[actions]\ntag = 90")
	doc := testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(2)), mime.Options{}))
	testenv.Must(v.site.Learn(t.Context(), site.Teaching{Label: model.Spam, Document: doc, User: "ann@example.test"}))
	name := v.get("/review").want(200, "1 waiting", "ann@example.test reported this as “Spam”", "no verdict on it", "!has changed").value("id")
	v.post("/review", "id", name, "label", "skip").want(200, "Only skipped")
	v.post("/review/undo", "id", name).want(200, "reported this")
	v.post("/review", "id", name, "label", "ham").want(200, "Nothing to review")
	v.get("/reporters/one?name=ann@example.test").want(200, "Spam Overruled")
	v.post("/review/undo", "id", name).want(200, "1 waiting", "Lesson: Spam, reported by ann@example.test", "!administrator")
}

func TestAVerdictNamesItsSignalsAndARefusalHasNoScore(t *testing.T) {
	v := signedIn(t, "")
	impostor := history.Record{ID: history.NewID(time.Now()), Verdict: policy.Verdict{
		Score: 8, Own: -1.5, Action: policy.Tag, Reason: policy.BySignals, Model: "v1", Signals: []signals.Signal{{Name: signals.LookAlike, Arg: "harbourline.example"}},
	}}
	refusal := history.Record{ID: history.NewID(time.Now()), Verdict: policy.Verdict{
		Action: policy.Reject, Mode: policy.Enforce, Reason: policy.ByList, Entry: policy.Entry{List: policy.Block, Match: "offers.example", Recipient: "example.test"},
	}}
	v.site.History().Record(impostor, mime.FromText("statement"))
	v.site.History().Record(refusal, new(mime.Document))
	v.get("/history").want(200, "– Refused before it was sent")
	v.get("/history/"+refusal.ID.String()).want(200, "never came", "offers.example is on the list “Block” for example.test", "!Choose its file", "!0.0")
	v.get("/history/"+impostor.ID.String()).want(200, "looks like harbourline.example, which you know", "signals.max_action", "-1.5 of the score")
	v.post("/preferences", "language", "zh-Hans", "here", "/history/"+impostor.ID.String()).want(200, "形似你熟悉的 harbourline.example")
}

func TestSkippedMailCanBeSeenAgain(t *testing.T) {
	v := signedIn(t, "")
	id := v.mail(25, "Prize", "claim your prize")
	v.get("/review").want(200, "Nothing to review")
	v.post("/review", "queue", "flagged", "id", id, "label", "skip").want(200, "Only skipped")
	v.post("/review", "queue", "flagged", "label", "again").want(200, "claim your prize")
}

func TestListsAreEditedAllOrNothing(t *testing.T) {
	v := signedIn(t, "")
	v.post("/lists", "list", "block", "entries", "Offers.example，192.0.2.0/24").want(200, "Added: 2", "Block offers.example")
	refused := v.post("/lists", "list", "block", "entries", "good.example bad*.example").want(400, "Nothing was added", "wildcards", "!Block good.example")
	refused.find(`>(good.example bad\*.example)</textarea>`)
	v.post("/lists", "list", "vip", "entries", "ann@example.org").want(400, "authserv_id")
	v.post("/lists", "list", "vip", "entries", "ann@example.org", "unverified", "on").want(200, "VIP ann@example.org Unverified")
	v.post("/lists/remove", "entry", "offers.example").want(200, "Removed", "!Block offers.example")

	many := site.ListEdit{List: policy.Block}
	for i := range 2 * pageSize {
		many.Text = append(many.Text, fmt.Sprintf("shop%03d.example", i))
	}
	testenv.Must(v.site.AddToLists(t.Context(), many))
	v.get("/lists?page=9").want(200, "201 to 202 of 202", "shop199", "!shop000")
	v.get("/lists?find=SHOP007").want(200, "shop007", "!shop008")
}

func TestACandidateIsComparedPromotedAndRolledBack(t *testing.T) {
	v := signedIn(t, "")
	v.post("/history/"+v.mail(6, "Prize", "claim your prize"), "label", "spam")
	candidate := v.post("/model/retrain").want(200, "nothing to compare yet").find(`name="candidate" value="(\d+)"`)
	scan := v.site.Filter(&milter.Message{})
	testenv.Must(scan.Content.Write([]byte(testenv.Sample(1))))
	testenv.Must(scan.Respond())
	v.get("/model").want(200, "Both have scored 1 messages")

	v.post("/model/retrain").want(200, "out of date")
	v.post("/model/promote", "candidate", "1").want(200, "out of date")
	v.post("/model/discard", "candidate", candidate).want(200, "Discard the candidate?")
	live := v.post("/model/promote", "candidate", candidate).want(200, "now the live model", "Promotion of the candidate", "Single lessons").find(`<b>v(\d+)</b>`)

	v.post("/history/"+v.mail(6, "Minutes", "of the meeting"), "label", "ham")
	v.post("/model/rollback", "version", live).want(200, "Roll back to v"+live+"?")
	v.wantLessons(1, 1)
	v.post("/model/rollback", "version", live, "confirmed", "yes").want(200, "Lessons suspended: 1")
	v.wantLessons(1, 0)
	v.post("/model/restore").want(200, "Lessons restored: 1", "Restoring suspended lessons")
	v.wantLessons(1, 1)
}

func TestTheComparisonShowsWhereTheCandidateDiffers(t *testing.T) {
	v := signedIn(t, "")
	made := testenv.Must(v.site.Learner().Retrain(t.Context(), true))
	doc := mime.FromText("payment is due")
	doc.Subject = "Invoice"
	e := history.Record{
		ID: history.NewID(time.Now()), Verdict: v.site.Policy().Decide(policy.Input{Score: 6}),
		Candidate: history.Candidate{Key: int64(made.Version.Created), Score: -2},
	}
	v.site.History().Record(e, doc)
	v.post("/history/"+e.ID.String(), "label", "ham").want(200, "Candidate-2.0")
	v.get("/model").want(200, "differ on the action for 1", "Known ham lost, of 110", "Tag → No action 110", "Invoice6.0-2.0")
}

func TestExplainTellsAMailFromAText(t *testing.T) {
	v := signedIn(t, "")
	v.post("/explain", "text", "\r\nFrom: ann@example.org\r\nSubject: =?utf-8?B?5L2g5aW9?=\r\n\r\n"+testenv.GTUBE).want(200, "你好", "1000.0", "GTUBE test string")
	v.post("/explain", "text", "Note: bring the slides").want(200, "Evidence", "!Headers").find(`class="text"[^>]*>(?:<mark[^>]*>)?(Note)`)
	v.upload("/explain", "").want(200, "holds no mail")
	v.upload("/explain", strings.Repeat("From a Mon Jan  4 09:00:00 2027\n"+testenv.Sample(1)+"\n", 2)).want(200, "more than one mail")
	v.post("/explain", "text", " ").want(200, "Paste something first")
	v.post("/explain", "text", strings.Repeat("a", maxForm)).want(413, "10 MB")
	v.get("/history").want(200, "No verdicts yet")
}

func TestARefusedFormatIsNamedWithTheRemedy(t *testing.T) {
	v := signedIn(t, "")
	const outlook, zip = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00", "PK\x03\x04\x00\x00"
	path := "/history/" + v.mail(-9, "Lunch", "sure ham keeps no text")
	for _, page := range []string{"/explain", path} {
		v.post("/preferences", "language", "en")
		v.upload(page, outlook, "label", "spam").want(200, "Outlook's own format", "as an .eml file")
		v.upload(page, zip, "label", "spam").want(200, "That format is not read", "unpack it")
		v.post("/preferences", "language", "zh-Hans")
		v.upload(page, outlook, "label", "spam").want(200, "Outlook", ".eml", "!own format", "!Save the mail")
	}
	v.wantLessons(0, 0)
}

func TestTheCautionDoesNotClaimThatMoreSpamWasTaught(t *testing.T) {
	v := signedIn(t, "")
	teach := func(label model.Label, n int, text func(int) string) {
		var docs []*mime.Document
		for i := range n {
			docs = append(docs, mime.FromText(text(i)))
		}
		staged := testenv.Must(v.site.Learner().Stage(t.Context(), docs))
		for i := range staged {
			staged[i].Label = label
		}
		testenv.Must(v.site.Learner().Import(t.Context(), learner.Import{Messages: staged, Role: model.ByImport}))
	}
	// The ham is all alike and the spam is not, so the fewer lessons weigh more.
	teach(model.Ham, 500, func(n int) string {
		return fmt.Sprint("minutes of the weekly meeting are attached for your review ", n)
	})
	teach(model.Spam, 200, func(n int) string { return fmt.Sprintf("%c%c", 0x4e00+2*n, 0x6e00+2*n) })
	page := v.post("/explain", "text", "minutes of the meeting").want(200, "has had to learn more from spam", "!was taught")
	v.post("/preferences", "language", "zh-Hans", "here", page.value("here")).want(200, "谨慎余量")
}

func TestTextFromMailStaysTextOnTheReportersPages(t *testing.T) {
	v := signedIn(t, "[actions]\ntag = 90")
	const markup, reorder = `"><img src=x>`, "\u202e"
	mail := fmt.Sprintf("From: %[1]s%[2]s <ann@example.org>\nSubject: %[1]s%[2]s\n\nhello", markup, reorder)
	doc := testenv.Must(mime.Parse(strings.NewReader(mail), mime.Options{}))
	testenv.Must(v.site.Learn(t.Context(), site.Teaching{Label: model.Spam, Document: doc, User: "a&b#<img>@example.test"}))
	list := v.get("/reporters")
	one := v.get(list.find(`href="([^"]*/reporters/one[^"]*)"`)).want(200, markup)
	for _, page := range []answer{list, one, v.get("/review"), v.post("/reporters/forget", "name", one.value("name"))} {
		if html := page.want(200, "a&b#<img>@example.test").Body.String(); strings.Contains(html, "<img src=x") || strings.Contains(html, "<img>") || strings.Contains(html, reorder) {
			t.Errorf("mail's text is markup in: %s", html)
		}
	}
}

func TestAPastedMailReadsAsItLooksWhateverItsCharset(t *testing.T) {
	v := signedIn(t, "")
	for charset, text := range map[string]string{"gb2312": "优惠发票", "big5": "優惠發票", "iso-8859-1": "Grüße", "utf-8": "会议 ☕"} {
		page := v.post("/explain", "text", "From: ann@example.org\nContent-Type: text/plain; charset="+charset+"\n\n"+text)
		if read := markup.ReplaceAllString(page.find(`class="text"[^>]*>(.*)`), ""); read != text {
			t.Errorf("%s: read %q as %q", charset, text, read)
		}
	}
}
