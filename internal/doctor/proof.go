package doctor

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bayesmilter/internal/postfix"
)

// forgedProof finds a Postfix that lets in Authentication-Results under our
// verifier's name. No milter can tell those from the verifier's own.
func (e *exam) forgedProof(ctx context.Context) []Finding {
	id, isVerifier := e.Config.Policy.AuthservID, verifiers()
	// A verifier on a relay in front needs its header to get through.
	verifying := slices.DeleteFunc(e.entrances(), func(s postfix.Service) bool { return !slices.ContainsFunc(e.milters(s), isVerifier) })
	if id == "" || len(verifying) == 0 {
		return nil
	}
	found := e.missingProofRule(ctx, id)
	for _, s := range verifying {
		if slices.Contains(e.options(s), noHeaderChecks) {
			found = append(found, e.optionFinding(s, noHeaderChecks, "no rule there can delete forged Authentication-Results"))
		}
	}
	return found
}

func (e *exam) missingProofRule(ctx context.Context, id string) []Finding {
	tables := e.postfix.Main["header_checks"]
	action, _, _ := strings.Cut(e.instance.Match(ctx, tables, "Authentication-Results: "+id+"; none"), " ")
	if strings.EqualFold(action, "IGNORE") || strings.EqualFold(action, "STRIP") {
		return nil
	}

	file := filepath.Join(e.postfix.Main["config_directory"], "bayesmilter_header_checks")
	rule := "/^Authentication-Results:.*" + strings.ReplaceAll(regexp.QuoteMeta(id), "/", `\/`) + "/ IGNORE"
	others := slices.DeleteFunc(postfix.SplitList(tables), func(table string) bool { return table == "regexp:"+file })
	return []Finding{{
		Level: Problem,
		Text:  "Postfix keeps incoming Authentication-Results headers that claim to be from " + id + ", so a sender can forge the proof that the allow lists ask for.",
		Fix: e.inPostfix(
			command("printf", `%s\n`, rule)+" > "+command(file),
			// By default the rule would also edit attached messages, and break their carrier's signature.
			e.setPostfix(nil, "nested_header_checks", e.postfix.Main["nested_header_checks"]),
			e.setPostfix(nil, "header_checks", strings.Join(append([]string{"regexp:" + file}, others...), ", ")),
		),
		Note: "A content filter's return port then needs no_header_body_checks, or it drops the verifier's own header.",
	}}
}
