package token

import "math"

// The kinds of byte that an estimate tells apart.
const (
	lowerByte = iota
	upperByte
	digitByte
	spaceByte
	breakByte
	symbolByte
	narrowByte // of a character outside ASCII, unless it is a wideByte
	wideByte   // the first of a character from U+3000 on: Chinese, Japanese, Korean and emoji
	byteKinds
)

var kindOfByte = func() (kinds [256]uint8) {
	for b := range kinds {
		switch {
		case b >= 'a' && b <= 'z':
			kinds[b] = lowerByte
		case b >= 'A' && b <= 'Z':
			kinds[b] = upperByte
		case b >= '0' && b <= '9':
			kinds[b] = digitByte
		case b == ' ' || b == '\t':
			kinds[b] = spaceByte
		case b == '\n' || b == '\r':
			kinds[b] = breakByte
		case b < 0x80:
			kinds[b] = symbolByte
		case b < 0xE3:
			kinds[b] = narrowByte
		default:
			kinds[b] = wideByte
		}
	}
	return kinds
}()

// weights[a][b] is how many thousandths of a token a byte of kind b adds after one of kind a. A letter
// after a letter adds little, and a digit after a letter always starts a token. They are a least-squares
// fit to o200k, on the text of public transcripts and on translated messages in a dozen languages.
var weights = [byteKinds][byteKinds]int{
	lowerByte:  {61, 324, 727, 570, 1374, 1171, 613, 3303},
	upperByte:  {493, 125, 2152, 874, 1844, 1452, 836, 0},
	digitByte:  {1226, 723, 247, 653, 878, 876, 672, 2663},
	spaceByte:  {204, 8, 1817, 68, 1756, 1041, 768, 73},
	breakByte:  {588, 575, 868, 630, 0, 1115, 1302, 0},
	symbolByte: {326, 0, 925, 124, 2, 101, 1549, 818},
	narrowByte: {0, 535, 1748, 630, 2180, 1338, 51, 647},
	wideByte:   {500, 500, 500, 500, 500, 500, 0, 500},
}

// A long text is judged by a few samples, spread evenly over it.
const (
	samples     = 8
	sampleBytes = 256
)

// Estimate returns about how many o200k_base tokens text has. It needs no vocabulary,
// and takes the same time for any text over 2 KiB. Only an empty text has none.
func Estimate(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	if len(text) <= samples*sampleBytes {
		return max(1, int(math.Round(weigh(breakByte, text))))
	}
	var sampled float64
	stride := len(text) / samples
	for i := range samples {
		start := i*stride + (stride-sampleBytes)/2
		sampled += weigh(kindOfByte[text[max(start-1, 0)]], text[start:start+sampleBytes])
	}
	return max(1, int(math.Round(sampled*float64(len(text))/(samples*sampleBytes))))
}

// weigh returns the tokens that text adds after a byte of some kind.
func weigh(before uint8, text []byte) float64 {
	sum := 0
	for _, b := range text {
		kind := kindOfByte[b]
		sum += weights[before][kind]
		before = kind
	}
	return float64(sum) / 1000
}
