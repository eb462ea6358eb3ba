package token

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// plain is tiktoken-go as shipped.
var plain = sync.OnceValues(func() (*tiktoken.Tiktoken, error) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	return tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE)
})

func checkCount(t *testing.T, c *Counter, text string) {
	t.Helper()
	reference, err := plain()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := c.Count([]byte(text)), len(reference.EncodeOrdinary(text)); got != want {
		t.Fatalf("Count(%q) = %d, tiktoken-go has %d", text, got, want)
	}
}

// fragments meet every class of the pattern and every rule between two of them.
var fragments = []string{
	"a", "the", "Go", "HTTP", "camelCase", "'", "'s", "'S", "'re", "'LL", "'vE", "'d", "ſ", "1", "2026", "٣", "½",
	" ", "  ", "\t", "\n", "\r\n", "\r", "\v", "\u00a0", "\u2028", "\u0085", "\u3000",
	"/", "//", ".", "(", "):", "_", "\x00", "\x1c",
	"é", "É", "ǅ", "ʰ", "日本語", "\u0301", "\u0903", "ª", "Ⅷ", "ⓐ", "😀", "→",
	"\xff", "\xe2\x82", "\ufffd", "<|endoftext|>",
}

func TestCountEqualsTiktoken(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), NewCounter()
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		checkCount(t, c, text.String())
	}
}

func TestSourceCodeEqualsTiktoken(t *testing.T) {
	checkCount(t, NewCounter(), string(sourceText(t)))
}

func TestLongPiecesEqualTiktoken(t *testing.T) {
	random, c := rand.New(rand.NewPCG(3, 4)), NewCounter()
	for _, alphabet := range []string{"a", " ", "=-", "etaoin", "日本語の", "\n \t"} {
		runes, text := []rune(alphabet), make([]rune, 3000)
		for i := range text {
			text[i] = runes[random.IntN(len(runes))]
		}
		checkCount(t, c, string(text))
	}
	checkCount(t, c, strings.Repeat("\xff", 700))
}

func TestVocabularyEqualsTheLoaders(t *testing.T) {
	want, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(o200k(), want) {
		t.Errorf("the %d tokens differ from the loader's %d", len(o200k()), len(want))
	}
}

// checkMerger compares the tokens themselves, and not only their count. It
// also fails if tiktoken-go comes to copy the map that it is given.
func checkMerger(t *testing.T, text string) {
	t.Helper()
	reference, err := plain()
	if err != nil {
		t.Fatal(err)
	}
	m := newMerger()
	for rest := []byte(string([]rune(text))); len(rest) > 0; {
		piece := rest[:pieceLen(rest)]
		rest = rest[len(piece):]
		want := reference.EncodeOrdinary(string(piece))
		if len(want) == 1 || len(piece) > maxLibraryPiece {
			continue
		}
		for i, rank := range want {
			if isByte := rank <= math.MaxUint8; isByte {
				want[i] = 0
			}
		}
		if got := m.encode(piece); !slices.Equal(got, want) {
			t.Fatalf("%q: the merger gives %v, tiktoken-go has %v", piece, got, want)
		}
	}
}

func TestMergerEqualsTiktoken(t *testing.T) {
	checkMerger(t, string(sourceText(t)))
	checkMerger(t, " outputting abstracting\tAddrlen(overwriting zinformation") // up to maxLibraryPiece
}

func TestListedFilesEqualTiktoken(t *testing.T) {
	c := NewCounter()
	lines := strings.Split(string(sourceText(t))+"  \n\t\n²\n/\r\n \u00a0\n", "\n")
	for _, layout := range []string{"%6d→%s\n", "%d\t%s\n", "%d%s\r\n"} {
		var listing strings.Builder
		for i, line := range lines {
			fmt.Fprintf(&listing, layout, i+1, line)
		}
		checkCount(t, c, listing.String())
	}
}

func TestZeroCounterCounts(t *testing.T) {
	checkCount(t, new(Counter), "A Counter needs no constructor to count this.")
}

func TestHugePiece(t *testing.T) {
	if got := NewCounter().Count([]byte(strings.Repeat("a", 400_000))); got != 50_000 {
		t.Errorf("400,000 letters are %d tokens, want 50,000 of eight letters", got)
	}
}

func FuzzCount(f *testing.F) {
	f.Add(strings.Join(fragments, ""))
	f.Add("func main() {\n\tfmt.Println(\"it's 12345\")\n}\n// done\n")
	c := NewCounter()
	f.Fuzz(func(t *testing.T, text string) {
		checkCount(t, c, text)
		checkMerger(t, text)
	})
}

func TestLines(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "a": 1, "a\n": 1, "\n": 1, "a\n\nb": 3, "a\r\nb\r\n": 2, "a\rb\r": 2, "\r\r\n": 2,
		"a\vb\fc\x1cd\u0085e\u2028f\u2029": 6, "é…": 1,
	} {
		if got := Lines([]byte(text)); got != want {
			t.Errorf("Lines(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestScaleFor(t *testing.T) {
	for model, want := range map[string]int64{
		"claude-opus-4-20250514": 1169, "claude-3-5-haiku": 1169, "claude-sonnet-4.6": 1169,
		"us.anthropic.claude-opus-4-7-v1:0": 1604, "claude-fable-5": 1604, "claude-opus-5-6[1m]": 1604,
		"gpt-5.4": 1011, "Auto": 1000,
	} {
		if got := ScaleFor(model).Estimate(1000, false); got != want {
			t.Errorf("%s: 1,000 raw tokens are %d, want %d", model, got, want)
		}
	}
}

func sourceText(tb testing.TB) []byte {
	tb.Helper()
	text, err := os.ReadFile("split.go")
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func BenchmarkCount(b *testing.B) {
	text, c := sourceText(b), NewCounter()
	b.SetBytes(int64(len(text)))
	c.Count(text)
	for b.Loop() {
		c.Count(text)
	}
}

func BenchmarkOneLetter(b *testing.B) {
	text := []byte(strings.Repeat("a", 2_000_000))
	for b.Loop() {
		mergeLong(text, o200k())
	}
}

func BenchmarkLoadVocabulary(b *testing.B) {
	for b.Loop() {
		if _, err := loadVocabulary(); err != nil {
			b.Fatal(err)
		}
	}
}
