// Package documents turns a run's files into text that seats can read and search.
//
// On the client, package disk lists the files. On the server, a [Library] reads them from blobs by digest and caches
// what it derives; a [Set] is one run's view of it. [Extract] alone decides what a file's text is.
package documents

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Digest returns the SHA-256 of content in lower-case hex.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// IsDigest reports whether s has the form that Digest returns.
func IsDigest(s string) bool {
	return len(s) == 2*sha256.Size && strings.Trim(s, "0123456789abcdef") == ""
}
