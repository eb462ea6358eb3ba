package session

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// LoadPrices reads the prices that --prices names, whose faults must be said at once.
// Without any, the built-in ones are read while the command opens its files.
func (s *Session) LoadPrices() error {
	undated := s.keptPrices()
	table := price.Builtin
	if s.PricesFile != "" {
		text, err := textfile.Read(s.PricesFile)
		if err != nil {
			return err
		}
		s.pricesDigest += transcript.Digest(string(text))
		if price.IsLiteLLM(text, s.PricesFile) {
			given, err := price.ReadLiteLLM(text, s.PricesFile)
			if err != nil {
				return err
			}
			undated = func() *price.Undated { return given }
		} else {
			given, err := price.With(text, s.PricesFile)
			if err != nil {
				return err
			}
			table = func() *price.Table { return given }
		}
	}
	s.Prices = sync.OnceValue(func() *price.Table {
		t := table()
		t.Undated = undated
		return t
	})
	go s.Prices()
	return nil
}

// keptPrices returns what reads LiteLLM's file from beside the default database, or nil if
// it is not there. The file is large, so it is read only when a model needs it.
func (s *Session) keptPrices() func() *price.Undated {
	for _, name := range []string{price.LiteLLMFile, "prices.json"} {
		path := filepath.Join(s.dataDir(), "ctxstat", name)
		info, err := os.Stat(path)
		if err != nil || s.dataDir() == "" {
			continue
		}
		s.pricesDigest = fmt.Sprint(info.Size(), info.ModTime())
		return sync.OnceValue(func() *price.Undated {
			var prices *price.Undated
			text, err := textfile.Read(path)
			if err == nil {
				prices, err = price.ReadLiteLLM(text, path)
			}
			if err != nil {
				fmt.Fprintln(s.Stderr, "ctxstat:", show.Clean(err.Error()))
			}
			return prices
		})
	}
	return nil
}
