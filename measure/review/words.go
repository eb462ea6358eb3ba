package review

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// words is a text as lower-case words, each with a space on both sides.
type words string

func wordsOf(text string) words {
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte(' ')
	gap := true
	for _, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(unicode.ToLower(r))
			gap = false
		case r == '\'' || r == '’':
		case !gap:
			b.WriteByte(' ')
			gap = true
		}
	}
	if !gap {
		b.WriteByte(' ')
	}
	return words(b.String())
}

// A lexicon is a list of phrases. One that ends in "*" matches any ending.
type lexicon []string

func lexiconOf(list string) lexicon {
	var l lexicon
	for phrase := range strings.SplitSeq(list, ",") {
		phrase, open := strings.CutSuffix(strings.TrimSpace(phrase), "*")
		if !open {
			phrase += " "
		}
		l = append(l, " "+phrase)
	}
	return l
}

func (w words) has(l lexicon) bool {
	return slices.ContainsFunc(l, func(phrase string) bool { return strings.Contains(string(w), phrase) })
}

func (w words) opens(l lexicon) bool {
	return slices.ContainsFunc(l, func(phrase string) bool { return strings.HasPrefix(string(w), phrase) })
}

func (w words) count() int { return max(strings.Count(string(w), " ")-1, 0) }

// What the title of a section says about the items below it.
var (
	// nothingTitles and praiseTitles hold no findings, whatever else the title says.
	nothingTitles = lexiconOf(`none, no issue*, non issue*, not an issue, not issues, false positive*, dismissed, ruled out, rejected, skip, skipped,
		acceptable, fixed, resolved, addressed, fixes applied, fixes made, summary of fixes, changes made, what changed, what i changed`)
	praiseTitles = lexiconOf(`strength*, positive*, praise, good, done well, works well, what works, well done, highlights of, liked, kudos,
		correctly, verified, verification, confirmed correct, checks out, holds up, checked, passed, passing, clean, sound, covered, compliant, met`)
	problemTitles = lexiconOf(`issue*, problem*, bug, bugs, concern*, defect*, flaw*, vulnerabilit*, weakness*, blocker*, blocking, regression*,
		violation*, missing, missed, gap, gaps, nit, nits, nitpick*, warning*, suggestion*, improvement*, opportunit*, discrepanc*, inconsistenc*,
		smell*, must fix, should fix, needs fix*, needs work, needs attention, to fix, required changes, requested changes, changes requested,
		review comment*, nice to have, worth fixing, worth addressing, should address, not covered, untested, unmet, not met, errors found, duplication`)
	// findingTitles hold findings in a review, and facts in a map of the code.
	findingTitles = lexiconOf(`finding*, observation*, risk, risks, comments, feedback, consider, consideration*, things to, follow up*, followup*`)
	// restatingTitles repeat what stands elsewhere in the report, if anything does.
	restatingTitles = lexiconOf(`summary, recommend*, next step*, action item*, action plan, actions, conclusion*, verdict, overall, bottom line,
		priority order, fix order, tl dr, tldr, pick next, at a glance, assessment`)
	// openTitles still hold findings in a summary of fixes.
	openTitles = lexiconOf(`remaining, outstanding, unresolved, still open, not fixed, not addressed, new issue*, new finding*`)
	// describingTitles tell what the code or the reviewer does.
	describingTitles = lexiconOf(`overview, what the, what this, what it, how it, how the, background, context, scope, files changed,
		files reviewed, files modified, test results, tests run, testing performed, methodology, tools used, question*, assumption*, root cause`)
)

// categoryWords are the words, besides those above, that a section's name is made of.
var categoryWords = lexiconOf(`and, or, of, for, to, the, by, in, other, additional, further, key, main, top, specific, general, potential, possible,
	real, found, identified, noted, item*, area*, thing*, detail*, code, quality, style, security, performance, correctness, design, test*, coverage,
	documentation, docs, error, errors, handling, edge, case*, priority, severity, risk, non, optional, required, must, should, could, fix, fixes,
	before, merge, merging, nice, have, analysis, review, notes, requirement*, what, whats`)

// isCategory reports whether a title only names a class of things, as "Minor
// issues (3)" does and "Missing test for expired tokens" does not.
func isCategory(title words) bool {
	for _, word := range strings.Fields(string(title)) {
		w := words(" " + word + " ")
		_, grade := severities[word]
		if !grade && strings.Trim(word, "0123456789") != "" && !slices.ContainsFunc(
			[]lexicon{categoryWords, problemTitles, findingTitles, restatingTitles, praiseTitles, nothingTitles, describingTitles}, w.has) {
			return false
		}
	}
	return true
}

// What an item's own words say about it.
var (
	// dismissals override an item's form, wherever they stand in it.
	dismissals = lexiconOf(`false positive*, not actionable, non issue, not an issue, not a problem, not a concern, not a real issue, not a finding,
		no change needed, no changes needed, no change required, no changes required, no action needed, no action required, no action necessary,
		no fix needed, no fix required, nothing to fix, nothing to flag, nothing to change, keep as is, leave as is, fine as is, good as is,
		ok as is, acceptable as is, correct as is, not worth fixing, not worth changing, not worth extracting, confirmed clean,
		not a reuse opportunity, not a valid, no issue here, no issues here, no issues found, no issue found, already fixed`)
	// clearances dismiss an item when they open it or its verdict.
	clearances = lexiconOf(`none, n a, nothing, skipped, skip, no issue*, no finding*, no problem*, no bug*, no concern*, no duplication, no action,
		no change*, no critical, no high, no major, no blocking, no blocker*, no significant, no actionable, no other, no further, no real, no new,
		no security, no correctness, no regression*, no required, no important, no obvious, no material, no additional, no remaining,
		all good, all tests pass*, tests pass*, looks good, looks fine, looks correct, lgtm, ok, fine, good, great, nice, excellent,
		well, correct, correctly, clean, verified, confirmed correct, pass, passed, fixed, resolved, addressed, done, acceptable, not checked,
		i did not, i didnt, i could not, i couldnt, could not run, i ran, ran`)
	praise = lexiconOf(`correctly, properly, appropriately, is correct, are correct, is fine, are fine, looks good, looks fine, is good, is clean,
		is sound, is appropriate, is acceptable, is reasonable, well structured, well tested, well documented, well designed, good use, good job,
		no issue*, no concern*, no overhead, negligible, consistent with`)
	complaints = lexiconOf(`should, shouldnt, must, could, consider, needs, need to, missing, lacks, lack of, fail*, break*, broken, bug, buggy,
		incorrect*, wrong*, leak*, race, racy, crash*, panic*, silently, never, doesnt, does not, isnt, is not, are not, arent, cannot, cant,
		wont, no test*, not tested, untested, unused, unbounded, unchecked, unhandled, unnecessar*, redundant, duplicat*, inconsistent, stale,
		outdated, misleading, fragile, brittle, vulnerab*, unsafe, ignore*, swallow*, lose, loses, lost, but, however, instead, would, hardcoded,
		hard coded, typo, dead code, overflow*, deadlock*, bypass*, mismatch*, regress*, recommend*, suggest*, worth, fix, may not, might, risk*`)
	// allClear is a report's own conclusion that its notes hold nothing to act on.
	allClear = lexiconOf(`no findings, no issues, no real, no actionable, no problems, no bugs, no concerns, nothing to fix, nothing to flag,
		nothing actionable, nothing to report, no changes needed`)
	reviewWords = lexiconOf(`review*, audit*, verdict, severity, actionable, request changes, code quality, issues found, found the following`)
	// workDone opens a report of fixes, which borrows the layout of the review that it answers.
	workDone = lexiconOf(`fixed, done, implemented, addressed, applied, resolved, all fixed, all done, ive fixed, i fixed, i have fixed,
		ive addressed, i addressed, i have addressed, ive implemented, i implemented, i have implemented, ive applied, i applied,
		ive successfully, i have successfully, i successfully, ive made, ive updated, ive added`)
	workDoneAnywhere = lexiconOf(`been addressed, been fixed, been resolved, been implemented, been applied, are fixed, are addressed, are resolved,
		now fixed, is fixed, summary of fixes, summary of the fixes, summary of changes, summary of the changes, fixes applied, issues fixed,
		issues addressed, findings addressed, findings fixed, what was fixed, what i fixed, changes made, implementation complete*,
		implementation is complete, implementation summary, successfully fixed, successfully implemented, and fixed`)
	foundOne = lexiconOf(`found an issue, found one issue, found a bug, found one bug, found a problem, found one problem, found a real bug,
		found a regression, found a potential issue, found a potential bug, there is a bug, theres a bug, there is one issue, theres one issue`)
	// fields label the parts of one finding.
	fields = lexiconOf(`location*, file, files, line, lines, where, function, issue, problem, description, detail*, why, impact, risk, severity,
		priority, confidence, category, type, evidence, fix, suggested fix, proposed fix, recommended fix, suggestion, recommendation, remediation,
		mitigation, solution, example, code, current, expected, actual, before, after, note, status, verdict, assessment, effort, cost, concrete cost,
		scenario, failure scenario, repro*, cause, root cause, explanation, reason, rationale, action`)
	verdictFields = lexiconOf(`verdict, assessment, status, recommendation, conclusion, result, action, severity, decision`)
	problemFields = lexiconOf(`issue, problem, bug, fix, suggested fix, proposed fix, recommended fix, suggestion, recommendation, severity, impact, risk`)
)

// severities are the words that grade a finding, and whether each does so even
// without brackets or a colon.
var severities = map[string]bool{
	"must fix": true, "should fix": true, "nit": true, "nitpick": true, "p0": true, "p1": true, "p2": true, "p3": true, "p4": true,
	"blocker": false, "blocking": false, "critical": false, "high": false, "major": false, "important": false, "medium": false,
	"moderate": false, "low": false, "minor": false, "trivial": false, "suggestion": false, "warning": false, "bug": false,
	"info": false, "informational": false, "nice to have": false, "could fix": true,
}

var (
	// leadingTag finds a short tag at the start: "[P1]", "High:", "must fix,", "(minor)", "Medium / style —".
	leadingTag = regexp.MustCompile(`(?i)^[^\pL\d\[(]*(?:\d+[.)] *)?(?:severity: *)?([\[(]?)([a-z]+\d?(?:[ _-](?:fix|to[ -]have))?)` +
		`(?:[ -](?:severity|priority))?([\])]| *[:,/(|]| +[-–—]| |$)`)
	// ordinal finds what numbers a title: "1.", "Issue 2:", "Critical #1", "HIGH-01", "H1:".
	ordinal = regexp.MustCompile(`^[^\pL\d\[]*(?:(\pL[\pL ]{0,24}?)[ -]?#?)?\d+[a-z]?(?:\.\d+)*(?:[.):]|\s+[-–—(]|$)`)

	listMarker = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?(?:\*\*\d+[.)]\s*)?`)
	link       = regexp.MustCompile(`\[([^\]\n]*)\]\([^)\s]*\)`)
	fence      = regexp.MustCompile("(?ms)^[ \t]*```.*?(?:^[ \t]*```|\\z)")
)

// leadingSeverity returns the grade that a text opens with, and whether the
// word is a grade and nothing else, as "nit" is and "important" is not.
func leadingSeverity(text string) (severity string, certain bool) {
	m := leadingTag.FindStringSubmatch(text[:min(len(text), 80)])
	if m == nil {
		return "", false
	}
	severity = strings.TrimSpace(string(wordsOf(m[2])))
	always, known := severities[severity]
	if !known || !always && strings.TrimSpace(m[3]) == "" && m[2] != strings.ToUpper(m[2]) {
		return "", false
	}
	return severity, always || m[1] == "["
}

// severityIn returns the first grade anywhere in a short text, or "".
func severityIn(w words) string {
	found, at := "", len(w)
	for severity := range severities {
		if i := strings.Index(string(w), " "+severity+" "); i >= 0 && (i < at || i == at && len(severity) > len(found)) {
			found, at = severity, i
		}
	}
	return found
}

// plainText returns Markdown as one line, without markers, code blocks and link targets.
func plainText(source string) string { return plainTitle(listMarker.ReplaceAllString(source, "")) }

// plainTitle is plainText for a text whose leading number is part of it.
func plainTitle(source string) string {
	source = withoutFences(source)
	if strings.Contains(source, "](") {
		source = link.ReplaceAllString(source, "$1")
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(source, "**", "")), " ")
}

func withoutFences(source string) string {
	if !strings.Contains(source, "```") {
		return source
	}
	return fence.ReplaceAllString(source, "")
}
