//go:build unix

package cli_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/shareddata"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/internal/testnats"
)

const flagQuestion = "What share of flag evaluation requests failed on September 29?"

func (d *desk) serve(flags ...string) (p *process, url string) {
	p = d.piped(append([]string{"serve", "--teams", "teams", "--listen", "127.0.0.1:0"}, flags...)...)
	return p, p.expect(`listening on (\S+)\n`)
}

func TestTwoAsksAtOnce(t *testing.T) {
	gate := mcptest.NewGate(t)
	d := newDesk(t, heldAt(script.Plan, gate))
	first, second := d.piped(ask("The first")...), d.piped(ask("The second")...)
	d.awaitCalls(script.Plan, 2)
	gate.Open()
	first.exits(0, "Verdict: accepted.")
	second.exits(0, "Verdict: accepted.")
	if plans, reports := len(d.model.Calls(script.Plan)), len(d.model.Calls(script.Report)); plans != 2 || reports != 2 {
		t.Errorf("there were %d plans and %d reports for two runs", plans, reports)
	}
}

func TestResumeTakesOverWhenTheDriverDies(t *testing.T) {
	d := newDesk(t, hangingOnce)
	driver := d.piped(ask("How long?")...)
	id := driver.expect(`started (run_\w+) `)
	d.awaitCalls(script.Report, 1)
	watcher := d.onTerminal("runs", "resume", id)
	watcher.expect("writing the report")
	if n := len(d.model.Calls(script.Report)); n != 1 {
		t.Errorf("there were %d calls for the report while its driver lived", n)
	}
	driver.signal(syscall.SIGKILL)
	watcher.exits(0, "Verdict: accepted.")
}

func TestAskOutlastsARestartOfTheServer(t *testing.T) {
	d := newDesk(t, hangingOnce)
	address := fmt.Sprint("127.0.0.1:", ports.Free())
	server, _ := d.serve("--listen", address, "--drain", "1h")
	p := d.piped("ask", "How long?", "--docs", "docs")
	d.awaitCalls(script.Report, 1)
	server.signal(syscall.SIGTERM)
	server.expect("a second signal exits at once")
	server.signal(syscall.SIGTERM)
	server.exits(130)
	p.expect("the server does not answer")
	d.serve("--listen", address)
	p.exits(0, "Verdict: accepted.")
	if n := strings.Count(p.text(), "01:alpha: accepted"); n != 1 {
		t.Errorf("an event was shown %d times", n)
	}
}

func TestServeOverTLS(t *testing.T) {
	d := newDesk(t, byKeyword)
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	pair := donor.TLS.Certificates[0]
	key := testbed.Must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)
	d.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	d.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	_, url := d.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")

	d.piped("teams").exits(0, "Finds facts")
	d.piped("teams", "--server", url, "--tls-ca", "cert.pem").exits(0, "Finds facts")
	d.piped("teams", "--server", url).exits(1, "is not trusted", "--tls-ca")
	d.piped("teams", "--server", strings.Replace(url, "https", "http", 1)).exits(1, "check the address")
}

// The address is the test's own server under a name that is not loopback, so a token that was sent would be accepted.
func TestAdminTokenGoesOnlyToLoopback(t *testing.T) {
	d := newDesk(t, byKeyword)
	_, url := d.serve()
	d.piped("teams", "--server", url).exits(0)
	d.piped("teams", "--server", strings.Replace(url, "127.0.0.1", "0.0.0.0", 1)).exits(2, "there is no token", "ROUNDTABLE_TOKEN")
}

func wantFlagAnswer(p *process) {
	p.t.Helper()
	p.exits(0)
	p.expect(`78%[^\n]*\[F\d+\]`)
	p.expect("(?s)## Sources.*`[^`]*2025-09-29[^`]*`, lines? \\d+[^\n]*78%")
}

func TestPostMortemQuestion(t *testing.T) {
	docs := shareddata.Path(t, "postmortems")
	wantFlagAnswer(newDesk(t, byKeyword).piped("ask", flagQuestion, "--docs", docs, "--model", "offline"))
}

func TestAskThroughPostgresAndNATS(t *testing.T) {
	d := newDesk(t, byKeyword)
	shared := []string{"--database-url", testdb.URL(t), "--nats-url", testnats.Start(t).URL}
	d.piped(append([]string{"doctor", "--teams", "teams"}, shared...)...).exits(0, "PostgreSQL answers", "NATS answers, and has JetStream")
	api, url := d.serve(append(shared, "--services", "api")...)
	workers, _ := d.serve(append(shared, "--services", "dispatcher,seatworker,qualitygate,reviewer,finalizer,sweeper")...)
	d.piped("ask", "How long?", "--docs", "docs", "--server", url).exits(0, "1 hour and 48 minutes")
	d.piped(append([]string{"rebuild"}, shared...)...).exits(0, "Rebuilt 1 run.")
	t.Run("post-mortems", func(t *testing.T) {
		d := &desk{t: t, dir: d.dir, env: d.env}
		wantFlagAnswer(d.piped("ask", flagQuestion, "--docs", shareddata.Path(t, "postmortems"), "--model", "offline", "--server", url))
	})
	for _, server := range []*process{api, workers} {
		server.signal(syscall.SIGTERM)
		server.exits(0)
	}
}
