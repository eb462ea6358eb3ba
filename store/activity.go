package store

import (
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// The column ledgers.activity is a JSON array of two lists. The first has the spans
// of each window, in the order of the ledger's windows. The second has the writes.
// Here the main window worked twice, and a subagent worked once and edited a file:
//
//	[
//	  [[[1000,2000,1],[5000,6000,2]], [[1200,1800,1]]],
//	  [["agent1","Edit","done",1,1,0,"/src/a.go"]]
//	]

// codeActivity codes that column. To be read into, the ledger must have its windows already.
func codeActivity(c *coder, l *ledger.Ledger) {
	c.open()
	c.open()
	for i := range l.Windows {
		codeList(c, &l.Windows[i].Spans, codeSpan)
	}
	c.close()
	codeList(c, &l.Writes, codeWrite)
	c.close()
}

func codeSpan(c *coder, span *transcript.Span) {
	codeInt(c, &span.Start)
	codeInt(c, &span.End)
	codeInt(c, &span.Turn)
}

func codeWrite(c *coder, write *defect.Write) {
	codeString(c, &write.Window)
	codeString(c, &write.Tool)
	codeString(c, &write.Outcome)
	codeInt(c, &write.Turn)
	codeInt(c, &write.Count)
	codeFlags(c, &write.Unseen)
	codeString(c, &write.Path)
}
