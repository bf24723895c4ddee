package console

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/node"
)

// certificate returns the files of net/http's own certificate for tests.
func certificate(t *testing.T) (cert, key string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	write := func(kind string, content []byte) string {
		return file(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", testbed.Must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))(t))
}

func TestOverTLSOnPostgreSQLUntilSigningOut(t *testing.T) {
	b, database := newTab(t), testdb.URL(t)
	s, _ := testbed.Scripted(t, database, "", script.Good)
	cert, key := certificate(t)
	at := testbed.Must(s.Node.Listen("127.0.0.1:0", cert, key))(t)
	testbed.Must(chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}))(t)
	b.open(at.URL + at.Console.SignInPath())
	b.write("Your question", "Why was checkout down?")
	b.attach(file(t, "incident.md", testbed.Incident))
	b.press("Start")
	b.sees(".verdict", "Accepted")
	b.press("F1")
	b.sees("#panel mark")
	b.do(chromedp.KeyEvent(kb.Escape))
	for _, path := range lists {
		if b.open(at.URL + path); b.has(".empty.bare") {
			t.Errorf("%s is an error", path)
		}
	}

	cookie := testbed.Must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{}))(t).Cookies[0]
	if !cookie.Secure || !strings.HasPrefix(at.URL, "https://") {
		t.Errorf("the cookie of %s is not marked Secure", at.URL)
	}
	// Signing out ends a copy of the cookie too, on another replica, and leaves the person's other sessions alone.
	replica := testbed.Start(t, node.Config{DatabaseURL: database, Services: []string{"api"}})
	copied, other := callAs(t, replica.URL, ""), callAs(t, replica.URL, testbed.Token)
	copied.expect(http.StatusOK, "GET /runs", "", "Cookie", cookie.Name+"="+cookie.Value)
	b.press("Sign out")
	b.sees(".signin")
	copied.expect(http.StatusUnauthorized, "GET /runs", "", "Cookie", cookie.Name+"="+cookie.Value)
	copied.expect(http.StatusSeeOther, "POST /signout", "", "Cookie", cookie.Name+"="+cookie.Value)
	other.expect(http.StatusOK, "GET /runs", "")
}
