package cli

import (
	"os"
	"runtime/debug"
)

// A server's heap may grow by a fifth of itself, plus a fixed room, between collections. Go's default lets it double,
// which collects a small and busy heap many times a second, and wastes much beside a large one.
const (
	gcPercent      = 20
	roomPerService = 48 << 20
	maxRoom        = 96 << 20
)

// ballast is never touched, so it takes addresses and no memory.
var ballast []byte

// tuneCollector leaves the collector alone if the operator has set it.
func tuneCollector(services int) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" && ballast == nil {
		debug.SetGCPercent(gcPercent)
		ballast = make([]byte, min(services*roomPerService, maxRoom)/gcPercent*100)
	}
}
