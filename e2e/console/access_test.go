package console

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

// caller makes a browser's requests without one, so that it can send what no page offers.
type caller struct {
	*http.Client
	t   testing.TB
	url string
}

func callAs(t testing.TB, address, token string) *caller {
	c := &caller{&http.Client{
		Transport: &http.Transport{}, Jar: testbed.Must(cookiejar.New(nil))(t),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, t, address}
	t.Cleanup(c.CloseIdleConnections)
	if token != "" {
		c.expect(http.StatusSeeOther, "POST /signin", "token="+url.QueryEscape(token))
	}
	return c
}

// expect sends "METHOD PATH" with a form and pairs of header names and values, and returns the answer.
func (c *caller) expect(status int, request, form string, headers ...string) (http.Header, string) {
	c.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req := testbed.Must(http.NewRequest(method, c.url+path, strings.NewReader(form)))(c.t)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := c.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer res.Body.Close()
	body := string(testbed.Must(io.ReadAll(res.Body))(c.t))
	if res.StatusCode != status {
		_, main, _ := strings.Cut(body, "<main")
		c.t.Errorf("%s %v answers %d, not %d: %.600s", request, headers, res.StatusCode, status, main)
	}
	return res.Header, body
}

func TestRolesAndTenantsHold(t *testing.T) {
	s := newScene(t, play)
	r := s.submit(true, nil)
	run, decision := "/runs/"+r.Id, "decision=approved&approval="+r.Approvals[0].Id
	viewer := newToken(t, s.Server, "", "reader", pb.Role_ROLE_VIEWER)

	b := signIn(t, s.URL+run, viewer.Secret)
	b.sees(".approval", "Someone with the approver role has to decide")
	b.until(`!document.querySelector("main button, #cancel, nav a[href='/']")`)
	reader := callAs(t, s.URL, viewer.Secret)
	for _, path := range []string{"/runs", "/approvals", run + "/cancel", run + "/answer", run + "/retry", run + "/delete", "/learning", "/learning/persona", "/folders"} {
		reader.expect(http.StatusForbidden, "POST "+path, decision+"&request=Why")
	}
	reader.expect(http.StatusForbidden, "POST /documents?path=a.txt", "Text.", "Content-Type", "application/octet-stream")

	stranger, nobody := callAs(t, s.URL, newToken(t, s.Server, "other", "admin", pb.Role_ROLE_ADMIN).Secret), callAs(t, s.URL, "")
	for _, path := range []string{
		run, run + "/ledger", run + "/facts/F1", run + "/evidence/E1", run + "/live", run + "/export/run.json", run + "/retry", "/conversations/" + r.ConversationId,
	} {
		stranger.expect(http.StatusNotFound, "GET "+path, "")
		nobody.expect(http.StatusUnauthorized, "GET "+path, "")
	}
	stranger.expect(http.StatusNotFound, "POST /approvals", decision)
	nobody.expect(http.StatusUnauthorized, "POST /approvals", decision)
	for _, path := range []string{"/", "/runs", "/conversations", "/approvals"} {
		if _, page := stranger.expect(http.StatusOK, "GET "+path, ""); strings.Contains(page, r.Id) || strings.Contains(page, r.ConversationId) {
			t.Errorf("%s shows another tenant's run", path)
		}
	}
	if len(s.tracker.Writes()) > 0 {
		t.Error("a call was approved")
	}

	// A page that is open goes too.
	testbed.Must(s.RevokeToken(t.Context(), &pb.RevokeTokenRequest{TokenId: viewer.Token.Id}))(t)
	b.sees(".signin", "Your session has ended")
	b.write("Token", viewer.Secret+"\r")
	b.sees(".problem", "has been revoked")
	b.write("Token", testbed.Token+"\r")
	b.sees("h1", request)
	b.press("Sign out")
	b.sees(".signin")
	b.open(s.URL + run)
	b.sees(".signin")
}

func TestAnotherSiteCanDoNothing(t *testing.T) {
	s := newScene(t, play)
	r := s.submit(true, nil)
	// Another port of the same host is the same site, so the browser does send the cookie from there.
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><form method="post" action="`+s.URL+`/approvals"><input type="hidden" name="approval" value="`+
			r.Approvals[0].Id+`"><button name="decision" value="approved">Win</button></form>`)
	}))
	defer elsewhere.Close()
	b := signIn(t, s.URL, testbed.Token)
	b.open(elsewhere.URL)
	b.press("Win")
	b.sees("main", "This came from another site, so nothing was done.")

	c := callAs(t, s.URL, testbed.Token)
	c.expect(http.StatusForbidden, "POST /runs/"+r.Id+"/cancel", "", "Origin", elsewhere.URL)
	c.expect(http.StatusForbidden, "POST /signin", "token="+testbed.Token, "Sec-Fetch-Site", "cross-site")
	if now := s.Await(r.Id, pb.RunStatus_RUN_STATUS_WAITING_APPROVAL); len(now.Approvals) != 2 {
		t.Errorf("%d approvals wait", len(now.Approvals))
	}
	header, _ := c.expect(http.StatusSeeOther, "POST /signin", "token="+testbed.Token, "Referer", "https://a.example//b.example/")
	cookie, policy := header.Get("Set-Cookie"), header.Get("Content-Security-Policy")
	if header.Get("Location") != "/b.example/" || !strings.Contains(cookie, "HttpOnly; SameSite=Lax") || strings.Contains(cookie, testbed.Token) ||
		!strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the headers are %v", header)
	}
	header, _ = c.expect(http.StatusSeeOther, "POST /signin", "token="+testbed.Token, "Origin", "https://a.example", "Sec-Fetch-Site", "same-origin")
	if !strings.Contains(header.Get("Set-Cookie"), "Secure") {
		t.Error("behind a TLS proxy the cookie is not marked Secure")
	}
}

func TestConsoleAnswersOnlyUnderItsOwnNames(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", script.Good)
	at := testbed.Must(s.Node.Listen("127.0.0.1:0", "", "", "console.example"))(t)
	c, link := callAs(t, at.URL, ""), at.Console.SignInPath()
	for _, host := range []string{"rebound.example", "localhost.rebound.example:7420", "127.0.0.1.rebound.example"} {
		if header, body := c.expect(http.StatusNotFound, "GET "+link, "", "Host", host); header.Get("Set-Cookie") != "" || !strings.Contains(body, "--console-hosts") {
			t.Errorf("%s gets %v: %s", host, header, body)
		}
	}
	for _, host := range []string{"Console.example:80", "localhost:7420", "[::1]:7420"} {
		c.expect(http.StatusUnauthorized, "GET /", "", "Host", host)
	}
	c.expect(http.StatusOK, "GET /healthz", "", "Host", "rebound.example")
	c.expect(http.StatusSeeOther, "GET "+link, "")
	c.expect(http.StatusOK, "GET /", "")

	// The session holds on another replica, since cookies know no port.
	c.url = testbed.Start(t, node.Config{Services: []string{"api"}}).URL
	c.expect(http.StatusOK, "GET /runs", "")
}

func TestUploadsStopAtTheLimitAndAFormCountsOnce(t *testing.T) {
	config := node.Config{Limits: node.DefaultLimits}
	config.Limits.DocumentBytes, config.Teams = 1024, append(config.Teams, testbed.Team(t, testbed.TeamFile(script.New(t, script.Good), "")))
	s := testbed.Start(t, config)
	b := signIn(t, s.URL, testbed.Token)
	b.write("Your question", "Why?")
	b.attach(file(t, "large.txt", strings.Repeat("x", 1025)))
	b.sees(".files li", "larger than the limit of 1.0 KiB")
	b.press("Start")
	b.sees(".problem", "“large.txt” was not sent")

	c := callAs(t, s.URL, testbed.Token)
	for range 2 {
		c.expect(http.StatusSeeOther, "POST /runs", "once=1&request=Why")
	}
	if runs := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{}))(t).Runs; len(runs) != 1 {
		t.Errorf("there are %d runs", len(runs))
	}
	for _, request := range []string{"GET /runs?status=x", "GET /runs?from=x", "GET /runs?page=x", "POST /runs", "POST /approvals"} {
		c.expect(http.StatusBadRequest, request, "documents=x")
	}
}

func TestSigningOutEndsAPageThatFollowsARun(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", func(*script.Call) script.Reply {
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?"})
	})
	run := s.Ask("Why?")
	leaving, staying := callAs(t, s.URL, testbed.Token), callAs(t, s.URL, testbed.Token)
	streams := map[*caller]io.Reader{}
	for _, c := range []*caller{leaving, staying} {
		res, err := c.Get(fmt.Sprintf("%s/runs/%s/live?after=%d", s.URL, run.Id, run.Seq))
		if err != nil {
			t.Fatal(err)
		}
		defer res.Body.Close()
		streams[c] = res.Body
	}
	leaving.expect(http.StatusSeeOther, "POST /signout", "")
	testbed.Must(s.CancelRun(t.Context(), &pb.CancelRunRequest{RunId: run.Id}))(t)
	for c, stream := range streams {
		if news := testbed.Must(io.ReadAll(stream))(t); len(news) > 0 != (c == staying) {
			t.Errorf("signed in %t: got %q", c == staying, news)
		}
	}
}
