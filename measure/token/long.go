package token

// mergeLong returns the number of tokens in a piece, in O(n log n) time.
//
// Each byte starts as a part of its own. The two neighbours that form the token
// of the lowest rank are joined, leftmost first, until no two form a token.
func mergeLong(piece []byte, ranks vocabulary) int {
	// The parts are a linked list. Each is known by the offset of its first byte.
	type part struct {
		prev, next int32
		rank       int32 // of this part joined with the next, or noRank
	}
	const noRank = -1
	size := int32(len(piece))
	parts := make([]part, size)
	for i := range size {
		parts[i] = part{prev: i - 1, next: i + 1}
	}

	// offer queues the join of part i with the next one, if they form a token.
	queue := make(joinQueue, 0, size)
	offer := func(i int32) {
		parts[i].rank = noRank
		next := parts[i].next
		if next == size {
			return
		}
		if rank, ok := ranks[string(piece[i:parts[next].next])]; ok {
			parts[i].rank = int32(rank)
			queue.push(newJoin(rank, i))
		}
	}
	for i := range size {
		offer(i)
	}

	count := len(piece)
	for len(queue) > 0 {
		best := queue.pop()
		left := best.offset()
		if parts[left].rank != best.rank() {
			continue // one of the two parts has changed since it was queued
		}

		// The left part swallows the right one.
		right := parts[left].next
		next := parts[right].next
		parts[right].rank = noRank
		parts[left].next = next
		if next < size {
			parts[next].prev = left
		}
		count--

		offer(left)
		if prev := parts[left].prev; prev >= 0 {
			offer(prev)
		}
	}
	return count
}

// A join is a possible merge of two parts. It packs the rank of their token
// above the offset of the left one, so the least join is the one to make next.
type join uint64

func newJoin(rank int, offset int32) join { return join(rank)<<32 | join(offset) }

func (j join) rank() int32   { return int32(j >> 32) }
func (j join) offset() int32 { return int32(j) }

// A joinQueue is a binary min-heap. container/heap would allocate for each of
// the millions of entries.
type joinQueue []join

func (q *joinQueue) push(j join) {
	*q = append(*q, j)
	heap := *q
	for i := len(heap) - 1; i > 0; {
		parent := (i - 1) / 2
		if heap[parent] <= heap[i] {
			break
		}
		heap[i], heap[parent] = heap[parent], heap[i]
		i = parent
	}
}

func (q *joinQueue) pop() join {
	heap := *q
	least := heap[0]
	size := len(heap) - 1
	heap[0] = heap[size]
	heap = heap[:size]
	for i := 0; 2*i+1 < size; {
		child := 2*i + 1
		if child+1 < size && heap[child+1] < heap[child] {
			child++
		}
		if heap[i] <= heap[child] {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
		i = child
	}
	*q = heap
	return least
}
