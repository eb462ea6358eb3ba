// Package finding finds the findings in agents' reports, checks their citations,
// and decides whether a verdict passes the merge gate. It also reads what a
// parent declared of each finding. Package judgment weighs that against what people say.
//
// # Findings and citations
//
// A [Finding] is one problem that a report raises, and a [Citation] is its pointer
// to some lines of a file. Take this report on a cart.py of five lines:
//
//	## Strengths
//	- The total is computed once (cart.py:2).
//
//	## Issues
//	1. High: `price * percent` is never divided by 100 (cart.py:4).
//	2. An empty cart raises an error (cart.py:40).
//
// It has two findings, since praise is none. The first is of severity "high", and its
// citation [Matches], because the code that it quotes is on line 4. The citation of the
// second is [False]: the file has no line 40.
//
// Findings are read exactly from JSON, from the contract ("F1 | high | cart.py:4 | ...") and
// from lines such as "AC2 | BLOCKED | cart.py:4". In prose, as above, they are a guess.
//
// [Check] reads one report, and checks its citations against a [Tree] of files as they
// are now. [Gather] reads all the reports of a past run. The files may have changed
// since, so it goes first by the lines that the run's agents saw.
//
// # The merge gate
//
// A verdict is a report that judges each [Criterion] of a spec:
//
//	{"criteria": [{"id": "AC1", "verdict": "PASS", "evidence": "cart.py:2"}]}
//
// [SpecIDs] lists the ids in the spec. Check passes the verdict only if it has exactly
// those, each is PASS, and no citation is false. A verdict that cannot be read fails.
package finding
