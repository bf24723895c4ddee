package console

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	sessionLife = 7 * 24 * time.Hour
	// keyRounds makes it slow to guess a weak operator's token from a cookie.
	keyRounds = 600_000
)

// sessions keeps a person's token in a cookie that only the servers can open. Nothing is stored.
type sessions func() sealer

type sealer struct {
	cipher.AEAD
	// cookie differs with the key, because servers on different ports of one host share their cookies.
	cookie string
}

func newSessions(operatorToken string) sessions {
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

// open returns the token of a session that is genuine and has not ended, or else nothing.
func (s sealer) open(value string, now time.Time) string {
	sealed, _ := base64.RawURLEncoding.DecodeString(value) // what is left of a broken one does not open
	plain, err := s.Open(nil, nil, sealed, nil)
	if err != nil || now.Unix() >= int64(binary.BigEndian.Uint64(plain)) {
		return ""
	}
	return string(plain[8:])
}

func (s sessions) token(r *http.Request) string {
	cookie, err := r.Cookie(s().cookie)
	if err != nil {
		return ""
	}
	return s().open(cookie.Value, time.Now())
}

func (s sessions) begin(v *visit, token string) {
	s.set(v, s().seal(token, time.Now().Add(sessionLife)), int(sessionLife.Seconds()))
}

func (s sessions) end(v *visit) { s.set(v, "", -1) }

func (s sessions) set(v *visit, value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: s().cookie, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy that ends TLS, only the origin tells.
		Secure: v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://"),
	})
}
