package main

import "runtime/debug"

// tuneMemory sets up the heap for a short, busy process. The caller must keep the result alive.
func tuneMemory() (ballast []byte) {
	// Garbage may reach 32 MiB plus 40% of the live heap. By default it is as
	// much as the live heap, so a small one is collected hundreds of times a second,
	// and a large one is doubled. No page of the ballast is ever touched.
	ballast = make([]byte, 80<<20)
	debug.SetGCPercent(40)
	preferHugePages()
	return ballast
}
