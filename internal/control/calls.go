package control

import "bayesmilter/internal/site"

// The calls. Each is documented with its method.
var (
	Status  = call("status", (*site.Site).Status)
	Reload  = call("reload", (*site.Site).Reload)
	Reading = call("reading", (*site.Site).Reading)
	Scan    = call("scan", (*site.Site).Scan)
	Explain = call("explain", (*site.Site).Explain)

	ConsoleLink = call("console-link", (*site.Site).ConsoleLink)

	Learn      = call("learn", (*site.Site).Learn)
	Report     = call("report", (*site.Site).Report)
	Forget     = call("forget", (*site.Site).Forget)
	ForgetUser = call("forget-user", (*site.Site).ForgetUser)
	Stage      = call("stage", (*site.Site).Stage)
	Import     = call("import", (*site.Site).Import)
	Progress   = call("progress", (*site.Site).Progress)
	Note       = call("note", (*site.Site).Note)
	SetNote    = call("set-note", (*site.Site).SetNote)

	Lists           = call("lists", (*site.Site).Lists)
	AddToLists      = call("add-to-lists", (*site.Site).AddToLists)
	RemoveFromLists = call("remove-from-lists", (*site.Site).RemoveFromLists)

	History     = call("history", (*site.Site).SearchHistory)
	Verdict     = call("verdict", (*site.Site).Verdict)
	ReviewQueue = call("review-queue", (*site.Site).ReviewQueue)
	Review      = call("review", (*site.Site).Review)
	UndoReview  = call("undo-review", (*site.Site).UndoReview)
	Assess      = call("assess", (*site.Site).Assess)

	Versions    = call("versions", (*site.Site).Versions)
	Retrain     = call("retrain", (*site.Site).Retrain)
	Rollback    = call("rollback", (*site.Site).Rollback)
	Restore     = call("restore", (*site.Site).Restore)
	Promote     = call("promote", (*site.Site).Promote)
	Discard     = call("discard", (*site.Site).Discard)
	Verify      = call("verify", (*site.Site).Verify)
	StageBackup = call("stage-backup", (*site.Site).StageBackup)
	LoadBackup  = call("load-backup", (*site.Site).LoadBackup)
)

// adminCalls are those that the control socket answers.
func adminCalls() []handler {
	return []handler{
		Status, Reload, Reading, Scan, Explain, ConsoleLink,
		Learn, Report, Forget, ForgetUser, Stage, Import, Progress, Note, SetNote,
		Lists, AddToLists, RemoveFromLists,
		History, Verdict, ReviewQueue, Review, UndoReview, Assess,
		Versions, Retrain, Rollback, Restore, Promote, Discard, Verify, StageBackup, LoadBackup,
	}
}

// reportCalls are those that the mail user's socket answers.
func reportCalls() []handler { return []handler{Reading, Report} }
