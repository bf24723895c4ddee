package console

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
)

const (
	sessionLife = 7 * 24 * time.Hour
	// keyRounds makes it slow to guess a weak operator's token from a cookie.
	keyRounds = 600_000
)

// sessions keeps a person's token in a cookie that only the servers can open. Only signing out is stored.
type sessions struct {
	sealer func() sealer
	store  *eventstore.Store
}

type session struct {
	token string
	// signOut is the start of a stream that is empty until the person signs out.
	signOut eventstore.Position
}

type sealer struct {
	cipher.AEAD
	// cookie differs with the key, because servers on different ports of one host share their cookies.
	cookie string
}

func newSealer(operatorToken string) func() sealer {
	return sync.OnceValue(func() sealer {
		// These fail only for other sizes.
		key, _ := pbkdf2.Key(sha256.New, operatorToken, []byte("roundtable console sessions"), keyRounds, 32)
		block, _ := aes.NewCipher(key)
		aead, _ := cipher.NewGCMWithRandomNonce(block)
		name := sha256.Sum256(key)
		return sealer{aead, "roundtable_" + hex.EncodeToString(name[:4])}
	})
}

func (s sealer) seal(token string, ends time.Time) string {
	plain := append(binary.BigEndian.AppendUint64(nil, uint64(ends.Unix())), token...)
	return base64.RawURLEncoding.EncodeToString(s.Seal(nil, nil, plain, nil))
}

// open returns a session that is genuine and has not run out, or else the zero one.
func (s sealer) open(value string, now time.Time) session {
	sealed, _ := base64.RawURLEncoding.DecodeString(value) // what is left of a broken one does not open
	plain, err := s.Open(nil, nil, sealed, nil)
	if err != nil || now.Unix() >= int64(binary.BigEndian.Uint64(plain)) {
		return session{}
	}
	// Several spellings decode to the same bytes, so the name is made from those.
	name := sha256.Sum256(sealed)
	return session{string(plain[8:]), eventstore.Position{Stream: "signout/" + hex.EncodeToString(name[:16])}}
}

func (s sessions) of(v *visit) session {
	cookie, err := v.r.Cookie(s.sealer().cookie)
	if err != nil {
		return session{}
	}
	return s.sealer().open(cookie.Value, time.Now())
}

var errStoreAway = refusal{http.StatusServiceUnavailable, "The server cannot reach its store. Try again in a moment."}

// token returns the visitor's token, or nothing if they have no session.
func (s sessions) token(v *visit) (string, error) {
	current := s.of(v)
	if current.token == "" {
		return "", nil
	}
	switch ended, err := s.store.Read(v.ctx, current.signOut); {
	case err != nil:
		return "", errStoreAway
	case len(ended) > 0:
		return "", nil
	}
	return current.token, nil
}

func (s sessions) begin(v *visit, token string) {
	s.set(v, s.sealer().seal(token, time.Now().Add(sessionLife)), int(sessionLife.Seconds()))
}

// end also ends every copy of the cookie, on every replica.
func (s sessions) end(v *visit) error {
	if current := s.of(v); current.token != "" {
		mark := eventstore.Append{Position: current.signOut, Count: 1, Payload: []byte(time.Now().UTC().Format(time.RFC3339))}
		if err := s.store.Commit(v.ctx, eventstore.Commit{Appends: []eventstore.Append{mark}}); err != nil && !errors.Is(err, eventstore.ErrConflict) {
			return errStoreAway
		}
	}
	s.set(v, "", -1)
	return nil
}

func (s sessions) set(v *visit, value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: s.sealer().cookie, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy that ends TLS, only the origin tells.
		Secure: v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://"),
	})
}
