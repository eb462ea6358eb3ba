package prose

import "github.com/ctxstat/ctxstat/measure/finding/internal/words"

// What a report's opening says about the whole.
var (
	// reviewWords say that it is a review.
	reviewWords = words.NewLexicon(`review*, audit*, verdict, severity, actionable, request changes, code quality,
		issues found, found the following, things to raise, to flag, i noticed`)
	// allClear is a report's own conclusion that its notes hold nothing to act on.
	allClear = words.NewLexicon(`no findings, no issues, no real, no actionable, no problems, no bugs,
		no concerns, nothing to fix, nothing to flag, nothing actionable, nothing to report, no changes needed,
		nothing worth`)
	// workDone marks a report of fixes, which borrows the layout of the review that it answers.
	workDone = words.NewLexicon(`been addressed, been fixed, been resolved, been implemented, been applied,
		are fixed, are addressed, are resolved, now fixed, is fixed, all fixed, all done, is done, is finished,
		is committed, dealt with, summary of fixes, summary of the fixes, summary of changes, summary of the changes,
		fixes applied, issues fixed, issues addressed, issues resolved, findings addressed, findings fixed,
		feedback addressed, comments addressed, what was fixed, changes made, implementation complete*,
		implementation is complete, implementation summary, and fixed`)
	// workVerbs tell of a change that is made, at the start of a sentence or after "I".
	workVerbs = words.NewLexicon(`fixed, done, implemented, addressed, applied, resolved, added, removed, updated,
		replaced, renamed, moved, extracted, corrected, created, refactored, deleted, switched, committed, pushed,
		clarified, documented, reverted`)
	// foundOne opens a report that is about a single problem.
	foundOne = words.NewLexicon(`an issue, one issue, a bug, one bug, a problem, one problem, real bug,
		real issue, real problem, a regression, one regression, potential issue, potential bug, one finding,
		one concern, one actionable`)
)

const pluralProblemList = `issues, problems, bugs, concerns, defects, flaws, vulnerabilities, weaknesses,
	blockers, regressions, violations, gaps, nits, nitpicks, warnings, suggestions, discrepancies, inconsistencies,
	smells, hazards, advisories, fixups`

// What the title of a section says about the entries below it.
var (
	// harmlessTitles hold no findings, whatever else the title says.
	harmlessTitles = words.NewLexicon(`none, no issue*, no finding*, no concern*, no action*, no change*,
		non issue*, non finding*, not an issue, not issues, not a problem, not problems, not bugs, not findings,
		not flagged, not flagging, not worth, why no, false positive*, dismissed, ruled out, rejected, refuted, skip,
		skipped, acceptable, fixed, resolved, addressed, fixes applied, fixes made, summary of fixes, changes made,
		what changed, what i changed, filed, positive*, strength*, praise, out of scope, separation of concerns`)
	// praiseTitles hold none either, unless the title goes on to name problems.
	praiseTitles = words.NewLexicon(`good, well, what works, highlights, liked, kudos, correctly, correct,
		gets right, fine, ok, verified, verification, checks out, holds up, checked, examined, inspected, reviewed,
		accurate, passed, passing, clean, sound, solid, covered, compliant, met, done`)
	// pluralProblems announce findings even in a long sentence that leads in to a list.
	pluralProblems = words.NewLexicon(pluralProblemList)
	// problemTitles announce them in a short title.
	problemTitles = words.NewLexicon(pluralProblemList + `, blocking, missing, missed, must fix, should fix,
		needs fix*, needs work, needs attention, to fix, required changes, requested changes, changes requested,
		review comment*, nice to have, worth fixing, worth addressing, worth considering, should address,
		not covered, untested, unmet, not met, errors found, duplication, for improvement, to improve,
		small notes, minor notes, optional nit`)
	// singularProblems name one finding, as in "Issue 2".
	singularProblems = words.NewLexicon(`issue, problem, bug, concern, defect, flaw, vulnerability, vuln,
		weakness, blocker, regression, violation, gap, nit, nitpick, warning, suggestion, discrepancy, inconsistency`)
	// ambiguousTitles hold findings in a review, and facts in a map of the code.
	ambiguousTitles = words.NewLexicon(`finding*, observation*, risk, risks, comments, feedback, consider,
		consideration*, things to, follow up*, followup*, improvement*, opportunit*, optional, cleanups,
		simplifications, removals`)
	// summaryTitles repeat what stands elsewhere in the report, if anything does.
	summaryTitles = words.NewLexicon(`summary, recommend*, next step*, action item*, action plan, actions,
		conclusion*, verdict, overall, bottom line, priority order, priorities, fix order, tl dr, tldr, pick next,
		at a glance, assessment`)
	// stillOpenTitles still hold findings in a summary of fixes.
	stillOpenTitles = words.NewLexicon(`remaining, outstanding, unresolved, still open, not fixed, not addressed,
		new issue*, new finding*`)
	// describingTitles tell what the code or the reviewer does.
	describingTitles = words.NewLexicon(`overview, what the, what this, what it, what i, how it, how the,
		background, context, scope, files, sources, references, test results, tests run, testing performed,
		methodology, tools used, question*, open question*, assumption*, root cause, residual risk*, plan,
		implementation plan, test plan, important details, important notes`)
	// categoryWords are the words, besides those above, that the name of a class of findings is made of.
	categoryWords = words.NewLexicon(`and, or, of, for, to, the, by, in, other, additional, further, key, main,
		top, specific, general, potential, possible, real, found, identified, noted, item*, area*, thing*, detail*,
		code, quality, style, security, performance, efficiency, reuse, correctness, design, test*, coverage,
		documentation, docs, error, errors, handling, edge, case*, priority, severity, impact, non, required, must,
		should, could, fix, fixes, before, merge, merging, nice, have, analysis, review, notes, requirement*, what,
		whats, tier, open, new, confidence`)
)

// What an entry's own words say about it.
var (
	// dismissals override an entry's layout, in its title, its verdict or its last sentence.
	dismissals = words.NewLexicon(`false positive*, not actionable, non issue, not an issue, not a problem,
		not a concern, not a real issue, not a real problem, not a finding, not a bug, no change needed,
		no changes needed, no change required, no changes required, no action, no fix needed, no fix required,
		nothing to fix, nothing to flag, nothing to change, keep as is, leave as is, fine as is, good as is,
		ok as is, acceptable as is, correct as is, not worth, confirmed clean, not a valid, no issue, no issues,
		no concern, no concerns, already fixed, so no change`)
	// approvals dismiss an entry when they are all that it, or its verdict, has to say.
	approvals = words.NewLexicon(`none, n a, skipped, skip, all good, all tests pass*, tests pass*, looks good,
		looks fine, looks correct, lgtm, ok, okay, fine, good, great, excellent, correct, correctly, clean, verified,
		confirmed correct, pass, passed, fixed, resolved, addressed, done, acceptable, justified, intentional, keep,
		negligible, invalid, refuted, rejected, not checked`)
	// nothingFound opens an entry that reports the absence of problems, or what the reviewer did.
	nothingFound = words.NewLexicon(`no issue*, no finding*, no problem*, no bug*, no concern*, no duplication,
		no action*, no change*, no critical, no high, no major, no blocking, no blocker*, no significant, no other,
		no further, no real, no new, no security, no correctness, no regression*, no required, no important,
		no obvious, no material, no additional, no remaining, no meaningful, none found, nothing notable, nothing to,
		nothing found, nothing significant, nothing else, nothing blocking, i did not run, i didnt run,
		i could not run, i couldnt run, could not run, i ran, ran`)
	// faults are what an all-clear such as "No security issues" says that there is none of.
	faults = words.NewLexicon(`issue*, finding*, problem*, bug, bugs, concern*, duplication, action*, change, changes,
		blocker*, risk*, impact*, vulnerabilit*, defect*, flaw*, regressions, found, needed, required`)
	// praise dismisses an entry that has no complaint.
	praise = words.NewLexicon(`correctly, properly, appropriate*, is correct, are correct, is fine, are fine,
		looks good, looks fine, is good, is clean, is sound, is acceptable, is reasonable, is justified,
		well structured, well tested, well documented, well designed, good use, good job, good coverage, no issue*,
		no concern*, no overhead, negligible, consistent with`)
	// complaints say that something is wrong or ask for a change. Descriptions of
	// code use them too, so they count only beside other evidence.
	complaints = words.NewLexicon(`should, shouldnt, must, could, consider, needs, need to, missing, lacks,
		lack of, fail*, break*, broken, bug, buggy, incorrect*, wrong*, leak*, race, racy, crash*, panic*, silently,
		never, doesnt, does not, isnt, is not, are not, arent, cannot, cant, wont, no test*, not tested, untested,
		unused, unbounded, unchecked, unhandled, unnecessar*, redundant*, duplicat*, inconsisten*, stale, outdated,
		misleading, fragile, brittle, flaky, vulnerab*, unsafe, ignore*, swallow*, lose, loses, lost, drops, dropped,
		but, however, although, yet, instead, would, hardcoded, hard coded, typo, dead code, overflow*, deadlock*,
		bypass*, mismatch*, regress*, recommend*, suggest*, worth, fix, may not, might, risk*, nothing, twice,
		off by one, too, no longer, still, copy paste*, reimplement*`)
	// requests ask for a change when they open a sentence.
	requests = words.NewLexicon(`add, fix, remove, delete, drop, use, rename, replace, move, extract, hoist,
		document, name, prefer, avoid, consider, guard, reject, validate, simplify, inline, reuse, cache, split, make`)
)

// The labels of fields, which are the parts of one finding, as in "Fix: ...".
var (
	// fieldLabels are all that are known.
	fieldLabels = words.NewLexicon(`location*, file, files, line, lines, where, what, function, issue, problem,
		description, detail*, why, impact, risk, severity, priority, confidence, category, type, evidence, fix,
		suggested fix, proposed fix, recommended fix, suggestion, recommendation, remediation, mitigation, solution,
		example, code, current, expected, actual, before, after, note, status, verdict, assessment, effort, cost,
		concrete cost, scenario, failure scenario, exploit scenario, repro*, cause, root cause, explanation, reason,
		rationale, action`)
	// verdictLabels precede a value that can dismiss the finding.
	verdictLabels = words.NewLexicon(`verdict, assessment, status, recommendation, conclusion, result, action,
		severity, decision, fix`)
	// findingLabels occur in little but a finding.
	findingLabels = words.NewLexicon(`issue, problem, severity, fix, suggested fix, proposed fix, recommended fix,
		suggestion, remediation`)
)

// What the header of a table's column says about it.
var (
	subjectColumns = words.NewLexicon(`issue, issues, finding, findings, problem, concern, bug, gap, defect,
		vulnerability, suggestion, risk`)
	descriptionColumns = words.NewLexicon(`title, description, summary, detail*, comment, what, item, note*`)
	severityColumns    = words.NewLexicon(`severity, priority, sev, level`)
	statusColumns      = words.NewLexicon(`status, resolution, result, verdict, outcome, action, recommendation,
		assessment`)
)
