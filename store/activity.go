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

func encodeActivity(w *arrayWriter, l *ledger.Ledger) string {
	w.start()
	w.open()
	for i := range l.Windows {
		encodeSpans(w, l.Windows[i].Spans)
	}
	w.close()
	encodeWrites(w, l.Writes)
	return w.finish()
}

func encodeSpans(w *arrayWriter, spans []transcript.Span) {
	w.open()
	for _, span := range spans {
		w.open()
		w.int(int64(span.Start))
		w.int(int64(span.End))
		w.int(int64(span.Turn))
		w.close()
	}
	w.close()
}

func encodeWrites(w *arrayWriter, writes []defect.Write) {
	w.open()
	for _, write := range writes {
		w.open()
		w.string(write.Window)
		w.string(write.Tool)
		w.string(string(write.Outcome))
		w.int(int64(write.Turn))
		w.int(int64(write.Count))
		w.bool(write.Unseen)
		w.string(write.Path)
		w.close()
	}
	w.close()
}

// decodeActivity sets the spans and writes of a ledger that has its windows already.
func decodeActivity(l *ledger.Ledger, text string) error {
	in := &arrayReader{text: text}
	in.mustOpen()
	in.mustOpen()
	for i := range l.Windows {
		l.Windows[i].Spans = decodeSpans(in)
	}
	in.close()
	l.Writes = decodeWrites(in)
	return in.err
}

func decodeSpans(in *arrayReader) []transcript.Span {
	var spans []transcript.Span
	in.mustOpen()
	for in.open() {
		var span transcript.Span
		span.Start = transcript.Time(in.int())
		span.End = transcript.Time(in.int())
		span.Turn = int(in.int())
		in.close()
		spans = append(spans, span)
	}
	in.close()
	return spans
}

// decodeWrites reads the last list of the text, and so need not close it.
func decodeWrites(in *arrayReader) []defect.Write {
	var writes []defect.Write
	in.mustOpen()
	for in.open() {
		var write defect.Write
		write.Window = in.string()
		write.Tool = in.string()
		write.Outcome = transcript.CallStatus(in.string())
		write.Turn = int(in.int())
		write.Count = int(in.int())
		write.Unseen = in.bool()
		write.Path = in.string()
		in.close()
		writes = append(writes, write)
	}
	return writes
}
