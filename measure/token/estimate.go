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
// The first is held at an eighth, which is what one letter takes when it is repeated, as in masked text.
var weights = [byteKinds][byteKinds]int{
	lowerByte:  {125, 416, 964, 314, 1210, 1001, 770, 3273},
	upperByte:  {217, 121, 2274, 650, 2027, 1230, 890, 0},
	digitByte:  {1003, 611, 242, 385, 767, 677, 550, 2660},
	spaceByte:  {221, 160, 2142, 63, 1565, 1203, 967, 271},
	breakByte:  {438, 666, 1060, 495, 0, 1051, 1332, 0},
	symbolByte: {237, 336, 1126, 0, 0, 111, 1695, 953},
	narrowByte: {0, 669, 1655, 460, 2153, 1191, 51, 654},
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
