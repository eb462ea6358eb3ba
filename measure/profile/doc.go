// Package profile works out what a run put into each window, and what that cost.
//
// [Of] derives every figure from a run's ledger, a price table and people's
// judgments. Each figure is a [measure.Amount], which says how it is known.
//
// # A worked example
//
// A main agent asks a reviewer to read three files. The API reports five requests:
//
//	window    prompt  output  step to the window's next prompt
//	main      14,029      86     307
//	reviewer   3,621      89   1,081
//	reviewer   4,702     143   1,644
//	reviewer   6,346     580
//	main      14,336     104
//
// A step is exact, being the difference of two reported prompts. The main
// window's growth is its step and its last output: 307 + 104 = 411. The
// reviewer read what its two steps add up to: 2,725.
//
// What a step consists of is not reported. The reply takes its reported output,
// and the things that arrived share the rest by their estimated sizes
// (attribute.go). So the main window's step is 86 for the reply, of which about
// 40 are its instructions, and 221 for the report. Delegating kept
// 2,725 - 40 - 221 = 2,464 tokens out of the main window (delegation.go).
//
// Every later request sends an item again, and pays for it again (spread.go).
// Keeping tokens out spares that, but a subagent has its own start-up to pay for. To weigh
// the two, the run is replayed as if the parent had taken the same steps itself (without.go).
//
// docs/method.md defines each figure, and docs/glossary.md each word.
package profile
