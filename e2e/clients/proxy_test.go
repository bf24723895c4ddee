//go:build unix

package clients

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/testbed"
)

// proxy stands between a client and the server, and counts the uploads.
type proxy struct {
	*httptest.Server
	to *httputil.ReverseProxy
	// lossy loses the first answer to each call that changes something and is safe to repeat, and cuts each stream.
	lossy         bool
	seen          sync.Map
	puts, streams atomic.Int64
}

// newProxy starts a proxy of a kind that cases.yaml names. For TLS, it writes its certificate to ca.pem.
func newProxy(t testing.TB, w *world, kind string) *proxy {
	quiet := log.New(io.Discard, "", 0)
	p := &proxy{to: httputil.NewSingleHostReverseProxy(testbed.Must(url.Parse(w.URL))(t)), lossy: kind == "lossy"}
	p.Server = httptest.NewUnstartedServer(p)
	p.to.ErrorLog, p.Config.ErrorLog = quiet, quiet
	t.Cleanup(func() { p.CloseClientConnections(); p.Close() })
	switch kind {
	case "tls":
		key := testbed.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
		form := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), NotBefore: time.Now().Add(-time.Hour)}
		form.Subject.CommonName = "roundtable"
		cert := testbed.Must(x509.CreateCertificate(rand.Reader, form, form, key.Public(), key))(t)
		if err := os.WriteFile(filepath.Join(w.dir, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600); err != nil {
			t.Fatal(err)
		}
		p.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}, NextProtos: []string{"h2", "http/1.1"}}
		p.StartTLS()
	case "redirect":
		p.Config.Handler = http.HandlerFunc(func(res http.ResponseWriter, req *http.Request) {
			http.Redirect(res, req, w.URL+req.URL.Path, http.StatusTemporaryRedirect)
		})
		p.Start()
	default:
		p.Start()
	}
	return p
}

func (p *proxy) ServeHTTP(res http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	method := path.Base(req.URL.Path)
	if method == "PutDocument" {
		p.puts.Add(1)
	}
	switch {
	case !p.lossy:
	case method == "PutDocument", method == "SubmitRun", method == "DecideApproval":
		if _, again := p.seen.LoadOrStore(sha256.Sum256(body), true); !again {
			p.to.ServeHTTP(httptest.NewRecorder(), req)
			panic(http.ErrAbortHandler)
		}
	case method == "WatchRun":
		// Each stream is cut later than the last. Every second one ends as if nothing were amiss.
		n, to := p.streams.Add(1), *p.to
		to.ModifyResponse = func(stream *http.Response) error {
			var end io.Reader = bytes.NewReader(nil)
			if n%2 == 0 {
				end = broken{}
			}
			stream.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(io.LimitReader(stream.Body, (n-1)*197), end), stream.Body}
			return nil
		}
		to.ServeHTTP(res, req)
		return
	}
	p.to.ServeHTTP(res, req)
}

type broken struct{}

func (broken) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }
