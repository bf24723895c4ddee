package figure

// Most words have nothing to do with figures. A sieve passes over them without reading each as a lexeme.

const sieveBits = 1 << 15

// sieve has a bit set for the hash of every word in the lexicon.
var sieve = func() (bits [sieveBits / 64]uint64) {
	for word := range lexicon {
		if hash, end := hashLetters(word, 0); end == len(word) {
			bits[hash/64] |= 1 << (hash % 64)
		}
	}
	return bits
}()

// hashLetters reads the ASCII letters from i on, in either case.
func hashLetters(text string, i int) (hash uint32, end int) {
	for ; i < len(text) && (text[i]|0x20)-'a' < 26; i++ {
		hash = hash*31 + uint32(text[i]|0x20)
	}
	return hash % sieveBits, i
}

// lastPlainWord looks at the words from i on that have a space on each side and are surely not in the lexicon, and
// returns the space before the last, or i if there are none. Reading that word alone leaves a scanner as all would.
func lastPlainWord(text string, i int) (last int) {
	for last = i; i < len(text) && text[i] == ' '; {
		hash, end := hashLetters(text, i+1)
		if end == i+1 || end == len(text) || text[end] != ' ' || sieve[hash/64]&(1<<(hash%64)) != 0 {
			break
		}
		last, i = i, end
	}
	return last
}
