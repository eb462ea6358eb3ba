package main

import "runtime/debug"

// tuneMemory sets up the heap for a short, busy process. The caller must keep the result alive.
//
// Garbage may reach 32 MiB plus 20% of the live heap. By default it is as much as the live
// heap, so a small one is collected hundreds of times a second, and a large one is doubled.
// The 32 MiB are 20% of a ballast, which takes no memory as long as nothing writes to it.
func tuneMemory() (ballast [][]byte) {
	debug.SetGCPercent(-1)
	// It is in pieces because Go clears all of a block that starts on a page that was used before.
	for range 40 {
		ballast = append(ballast, make([]byte, 4<<20))
	}
	preferHugePages()
	debug.SetGCPercent(20)
	return ballast
}
