package lookalike

import (
	"iter"
	"slices"
	"strings"

	"bayesmilter/internal/domain"
)

const (
	// minIndexed is the shortest label that an index finds across an edit.
	minIndexed = 6
	maxLabel   = 63

	maxSpellings = 512
	alphabet     = "abcdefghjklmnopqrstuvwxyz246789-" // of skeletons
)

// Keys returns what an index must hold for [Search] and [Recover] to find a
// domain: its label, the label's skeleton, and the skeleton with each pair of
// letters blanked out, which spares trying every letter in every place.
func Keys(registered string) []string {
	label, _ := Split(registered)
	skeleton := Skeleton(label)
	keys := []string{"=" + label, Key(skeleton)}
	if n := len(skeleton); n >= minIndexed && n <= maxLabel && isASCII(skeleton) {
		for at := 0; at < n; at += 2 {
			keys = append(keys, blanked(skeleton, n, at))
		}
	}
	return keys
}

// Key returns the one of a domain's [Keys] that stands for its skeleton.
func Key(skeleton string) string { return "~" + skeleton }

// Vague reports whether a key leaves so few letters that many domains share it.
func Vague(key string) bool { return len(key) < Distinctive && strings.Contains(key, "?") }

// blanked returns the key of a skeleton of n letters that starts and ends like s.
func blanked(s string, n, at int) string {
	end := min(at+2, n)
	return s[:at] + "??"[:end-at] + s[len(s)-(n-end):]
}

// Search returns the skeletons in an index that a suspect domain may imitate.
func Search(suspect string, has func(key string) bool) (skeletons []string) {
	label, _ := Split(suspect)
	if len(label) > maxLabel {
		return nil
	}
	try := func(skeleton string) {
		if has(Key(skeleton)) && !slices.Contains(skeletons, skeleton) {
			skeletons = append(skeletons, skeleton)
		}
	}
	s := Skeleton(label)
	try(s)
	for _, part := range parts(label) {
		try(Skeleton(part))
	}
	if isASCII(s) {
		edits(s, has, try)
	}
	return skeletons
}

// edits passes on the texts that are one edit from s and may be in an index.
func edits(s string, has func(string) bool, try func(string)) {
	swapped := func(i int) string { return s[:i-1] + s[i:i+1] + s[i-1:i] + s[i+1:] }
	for n := max(len(s)-1, minIndexed); n <= len(s)+1; n++ {
		for at := 0; at < n; at += 2 {
			if n == len(s) && at > 0 {
				try(swapped(at)) // across two pairs
			}
			if !has(blanked(s, n, at)) {
				continue
			}
			if n == len(s) && at+1 < n {
				try(swapped(at + 1))
			}
			for i := at; n < len(s) && i <= min(at+2, n); i++ {
				try(s[:i] + s[i+1:])
			}
			for i := at; n >= len(s) && i < min(at+2, n); i++ { // a letter was changed or dropped
				for c := range len(alphabet) {
					try(s[:i] + alphabet[c:c+1] + s[len(s)-(n-i-1):])
				}
			}
		}
	}
}

// Recover guesses the domains behind a skeleton that [Search] found, for an index
// that holds only hashes. It tries the suspect's own suffix, the common ones and
// every country's.
func Recover(suspect, skeleton string, has, known func(string) bool) (domains []string) {
	own, suffix := Split(suspect)
	for _, label := range slices.Compact(append([]string{own}, spellings(skeleton)...)) {
		if Skeleton(label) != skeleton || !has("="+label) {
			continue
		}
		for s := range suffixes(suffix) {
			if guess := domain.ASCII(label + "." + s); guess != suspect && known(guess) {
				domains = append(domains, guess)
				break
			}
		}
	}
	return domains
}

var spelledAs = map[rune][]string{'l': {"i", "1"}, 'm': {"rn"}, 'w': {"vv"}, 'o': {"0"}, 'e': {"3"}, 's': {"5"}}

// spellings returns labels with a skeleton: those of letters alone first.
func spellings(skeleton string) []string {
	all := []string{skeleton}
	for _, digits := range []bool{false, true} {
		for i := len(skeleton) - 1; i >= 0; i-- { // from the end, since rn moves what follows
			for _, other := range spelledAs[rune(skeleton[i])] {
				for _, s := range all {
					if len(all) < maxSpellings && (other[0] <= '9') == digits && s[i] == skeleton[i] {
						all = append(all, s[:i]+other+s[i+1:])
					}
				}
			}
		}
	}
	return all
}

var commonSuffixes = strings.Fields(`com net org edu gov info biz app dev cloud shop store online tech email group bank xyz
	co.uk org.uk ac.uk com.cn net.cn org.cn edu.cn gov.cn com.hk com.tw com.sg com.my com.au co.nz co.jp co.kr co.in co.id co.th
	com.vn co.za co.il com.br com.mx com.ar com.tr example test`)

func suffixes(first string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range append([]string{first}, commonSuffixes...) {
			if !yield(s) {
				return
			}
		}
		for i := range 26 * 26 {
			if !yield(string([]byte{'a' + byte(i/26), 'a' + byte(i%26)})) {
				return
			}
		}
	}
}
