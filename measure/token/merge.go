package token

import (
	"bytes"
	"encoding/base64"
	"sync"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// maxLibraryPiece is the longest piece, in bytes, that is left to tiktoken-go,
// whose merge is quadratic: 100 KB of one letter takes it six seconds.
const maxLibraryPiece = 512

type vocabulary struct {
	ranks   map[string]int
	encoder *tiktoken.Tiktoken // takes its whole input as one piece
	merged  *memo
}

// A memo has the counts of pieces that any Counter has had merged. Asking it
// takes a twentieth of the time of merging again.
type memo struct {
	sync.Mutex
	counts map[string]int
	bytes  int
}

// maxMemoBytes bounds the memory of a memo, which starts afresh when it is full.
const maxMemoBytes = 12 << 20

func (m *memo) get(piece []byte) int {
	m.Lock()
	defer m.Unlock()
	return m.counts[string(piece)]
}

func (m *memo) put(piece string, count int) {
	const entryBytes = 48 // besides the piece
	m.Lock()
	defer m.Unlock()
	if m.bytes += len(piece) + entryBytes; m.bytes > maxMemoBytes {
		clear(m.counts)
		m.bytes = 0
	}
	m.counts[piece] = count
}

var o200k = sync.OnceValue(func() vocabulary {
	v, err := loadVocabulary()
	if err != nil {
		panic("token: the embedded vocabulary is damaged: " + err.Error())
	}
	return v
})

// loadVocabulary hands tiktoken-go the map of ranks while it is still empty and
// fills it afterwards. That skips the decoder and the sorted copy, which take a
// quarter of a second and which counting never uses. It relies on the library
// keeping the map, so its version is pinned and a test compares the counts.
func loadVocabulary() (vocabulary, error) {
	const size = 200_000
	ranks := make(map[string]int, size)
	core, err := tiktoken.NewCoreBPE(ranks, nil, `(?s).+`)
	if err != nil {
		return vocabulary{}, err
	}
	file, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return vocabulary{}, err
	}
	// Each line is "<base64> <rank>", in order of rank. One string backs all keys.
	decoded, ends := make([]byte, 0, len(file)/2), make([]int, 0, size)
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte(" "))
		if decoded, err = base64.StdEncoding.AppendDecode(decoded, encoded); err != nil {
			return vocabulary{}, err
		}
		ends = append(ends, len(decoded))
	}
	all, start := string(decoded), 0
	for rank, end := range ends {
		ranks[all[start:end]], start = rank, end
	}
	return vocabulary{ranks, tiktoken.NewTiktoken(core, nil, nil), &memo{counts: map[string]int{}}}, nil
}

// merge returns the number of tokens in one piece.
func merge(piece []byte) int {
	v := o200k()
	if !utf8.Valid(piece) {
		piece = []byte(string(bytes.Runes(piece))) // U+FFFD for each bad byte, as tiktoken-go reads it
	}
	if len(piece) > maxLibraryPiece {
		return mergeLong(piece, v.ranks)
	}
	if _, ok := v.ranks[string(piece)]; ok {
		return 1
	}
	count := v.merged.get(piece)
	if count == 0 {
		text := string(piece)
		count = len(v.encoder.EncodeOrdinary(text))
		v.merged.put(text, count)
	}
	return count
}

// mergeLong is byte-pair merging in O(n log n): it joins the neighbouring parts
// of the lowest rank, leftmost first, until no two neighbours form a token.
func mergeLong(piece []byte, ranks map[string]int) int {
	const none = -1
	size := int32(len(piece))
	// A part is named by its first byte. rank is that of the part joined with the next.
	type part struct{ prev, next, rank int32 }
	parts := make([]part, size)
	queue := make(mergeQueue, 0, size)
	rerank := func(i int32) {
		parts[i].rank = none
		if next := parts[i].next; next < size {
			if rank, ok := ranks[string(piece[i:parts[next].next])]; ok {
				parts[i].rank = int32(rank)
				queue.push(uint64(rank)<<32 | uint64(i))
			}
		}
	}
	for i := range size {
		parts[i] = part{prev: i - 1, next: i + 1}
	}
	for i := range size {
		rerank(i)
	}
	count := len(piece)
	for len(queue) > 0 {
		entry := queue.pop()
		i := int32(entry)
		if parts[i].rank != int32(entry>>32) {
			continue // one of the two parts has changed since
		}
		gone := parts[i].next
		parts[gone].rank, parts[i].next = none, parts[gone].next
		if next := parts[i].next; next < size {
			parts[next].prev = i
		}
		count--
		rerank(i)
		if prev := parts[i].prev; prev >= 0 {
			rerank(prev)
		}
	}
	return count
}

// A mergeQueue is a min-heap of rank<<32 | position. container/heap would
// allocate for each of the millions of entries.
type mergeQueue []uint64

func (q *mergeQueue) push(entry uint64) {
	*q = append(*q, entry)
	h := *q
	for i := len(h) - 1; i > 0 && h[(i-1)/2] > h[i]; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (q *mergeQueue) pop() uint64 {
	h := *q
	top, last := h[0], len(h)-1
	h[0], h = h[last], h[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && h[child+1] < h[child] {
			child++
		}
		if h[i] <= h[child] {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	*q = h
	return top
}
