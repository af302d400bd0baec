// Package manual holds the manual to the code that it describes.
package manual

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/testenv"
)

// limits has, for each page and package, what the page must say. In braces stands
// a constant expression of that package, and then perhaps its unit.
var limits = map[string]map[string][]string{
	"reading": {
		"mime": {
			"the first and last {maxText KB}", "{maxWholeText KB} of visible text, {maxAttachedText KB} of it from attachments",
			"{maxPartBytes KB} of one plain part", "{maxPartBytes KB} of one HTML part",
			"{maxTextCost MB} of text parts", "{maxRTF MB} of unpacked RTF", "{maxLinks} links, {maxLinkBytes KB} together",
			"{maxAttachments} names; {maxZipNames} in zip files", "{maxForwarded} messages from one",
			"{maxFields} fields, {maxFieldBytes KB} together, from the first {maxRawHeader KB}; {maxReceived} `Received`",
			"{maxParts} parts and TNEF attributes; {maxHeaderBytes MB} of their fields", "{maxLines million} in the header",
			"{maxDepth} levels of multipart; {maxEncodedDepth} of encoded messages",
			"a header to {maxValue KB}", "to {maxAuthResults} of {maxAuthResult KB}", "a file name to {maxLabel}",
		},
		"mime/htmltext": {
			"{maxRules} style rules", "{maxSelectorSteps million} steps", "{maxStyledBytes MB} of HTML; {maxTags} tags",
			"{parserDepth} open elements; {maxCopied MB} of unclosed formatting", "a font under {smallestFont} px",
			"`alt` texts to {maxAltText KB}", "an address to {maxURL} bytes",
		},
		"mime/internal/textbuf": {"hidden text to {MaxHidden KB}"},
		"milter": {
			"descriptors less {reservedFiles}", "none; {maxPacket MB}", "{maxLarge} over {smallMessage KB}, and {maxSmall} smaller ones",
			"recipients considered | {maxRecipients}", "removed | {MaxRemovals}",
		},
	},
	"learning": {
		"classify":         {"**ready** at {ReadyAt} lessons"},
		"model":            {"The last {KeptVersions} are kept"},
		"internal/learner": {"up to {100*retrainShare}% of the lessons", "reports of each class | {ReportsPerUser}", "lesson | {KeepSuspended days}"},
		"internal/steady":  {"by more than {MaxGap days}"},
	},
	"scoring": {
		"classify": {
			"The first {maxTextWords} words", "Beyond ±{linearUpTo}", "a margin of {paddingMargin} or more, it beats the whole and {paddingFloor}",
			"counts up to {headerLimit}", "Up to {maxCaution} is taken off", "together say {shapeLimit} for spam at most",
			"over {100*guardedHam}% of that ham to {guardedAt}", "{clearance} to {overshoot} past the tag",
		},
		"model": {"one of {Slots} slots"},
	},
	"sources": {
		"internal/corpus": {
			"up to {maxExpanded MB} or {maxRatio} times", "window up to {maxZstdWindow MB}", "as read after {settled days}",
			"{maxRecordBytes MB} and {maxCells} columns a row", "the first {sampleRows} rows or {sampleBytes MB}",
		},
		"internal/mailstore":  {"the newest {maxSent}", "takes {100*wrongShare}% of its junk", "up to {mostMeasured} messages"},
		"internal/imapsource": {"{maxFailures} in a row"},
	},
	"rollout": {
		"internal/report": {
			"the last {DefaultDays} days", "the {BaselineDays} days before", "{100*scoreMargin} points above", "{100*featureMargin} points above",
			"over {100*missedLimit}%, with at least {minMissed} misses",
			"{MinMessages} messages in the last day and {minBaselineDay} on each of {MinBaselineDays} earlier days",
		},
		"internal/history": {"within {UnsureMargin} of the tag threshold"},
		"internal/site":    {"up to {autoLearnBatch} messages an hour"},
	},
	"configuration": {
		"internal/config":  {"may have {maxFile MB}"},
		"internal/site":    {"up to {maxStoredEntries} more entries"},
		"internal/history": {"within {UnsureMargin} of the tag threshold", "at least {counterDays} days"},
	},
	"console": {
		"internal/console": {"within {LinkLife minutes}", "after {idleLife hours} unused, after {sessionLife hours} in all", "up to {maxForm MB}"},
	},
	"senders": {
		"internal/hashset": {"Message-ID | {BriefDays} days", "colleague | {LongDays} days"},
		"internal/sender":  {"gives at most {maxRecipients}"},
	},
	"users": {
		"internal/personal": {"count as {sayOfUser} at most", "{sureOfHam} or less, or {sureOfSpam} or more"},
	},
	"cluster": {
		"internal/cluster": {"{bytesPerReply MB} at a time", "after {goneAfter days}", "{streamLength} entries, for at most {streamAge minutes}"},
	},
	"headers":         {"internal/policy": {"up to {maxStars}"}},
	"troubleshooting": {"internal/daemon": {"get {drainTime s} to finish"}},
}

var units = map[string]float64{
	"": 1, "million": 1e6, "KB": 1 << 10, "MB": 1 << 20,
	"s": float64(time.Second), "minutes": float64(time.Minute), "hours": float64(time.Hour), "days": float64(24 * time.Hour),
}

func TestTheManualStatesTheLimitsThatTheCodeHas(t *testing.T) {
	braces := regexp.MustCompile(`\{[^}]+\}`)
	for page, packages := range limits {
		text := strings.Join(strings.Fields(read(t, "docs/"+page+".md")), " ")
		for dir, statements := range packages {
			pkg := declarations(t, dir)
			for _, statement := range statements {
				want := braces.ReplaceAllStringFunc(statement, func(inside string) string {
					expression, unit, _ := strings.Cut(strings.Trim(inside, "{}"), " ")
					return strings.TrimSpace(humanize.Commaf(valueOf(t, pkg, expression)/units[unit]) + " " + unit)
				})
				if !regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(want) + `($|\W)`).MatchString(text) {
					t.Errorf("docs/%s.md does not say %q (%s: %s)", page, want, dir, statement)
				}
			}
		}
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	return string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), name))))
}

func valueOf(t *testing.T, pkg *types.Package, expression string) float64 {
	t.Helper()
	result, err := types.Eval(token.NewFileSet(), pkg, token.NoPos, expression)
	if err != nil || result.Value == nil {
		t.Fatalf("%s is no constant of %s: %v", expression, pkg.Path(), err)
	}
	value, _ := constant.Float64Val(result.Value)
	return value
}

// declarations type-checks a package far enough to know its constants, exported
// or not. Of its imports they need only time, so other errors are passed over.
func declarations(t *testing.T, dir string) *types.Package {
	t.Helper()
	found := testenv.Must(build.ImportDir(filepath.Join(testenv.Root(t), dir), 0))
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range found.GoFiles {
		files = append(files, testenv.Must(parser.ParseFile(positions, filepath.Join(found.Dir, name), nil, parser.SkipObjectResolution)))
	}
	config := types.Config{IgnoreFuncBodies: true, Importer: onlyTime{}, Error: func(error) {}}
	pkg, _ := config.Check(dir, positions, files, nil)
	return pkg
}

// onlyTime imports the units of package time, and nothing else.
type onlyTime struct{}

func (onlyTime) Import(path string) (*types.Package, error) {
	if path != "time" {
		return nil, fmt.Errorf("%s is not needed", path)
	}
	pkg := types.NewPackage(path, path)
	for name, unit := range map[string]time.Duration{"Second": time.Second, "Minute": time.Minute, "Hour": time.Hour} {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[types.Int64], constant.MakeInt64(int64(unit))))
	}
	pkg.MarkComplete()
	return pkg, nil
}
