package console

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// LinkLife is how long the sign-in link can be used.
const LinkLife = 15 * time.Minute

// link is a code that signs the operator in once. It says nothing of the token, so a log or a browser's history may keep it.
type link struct {
	mu   sync.Mutex
	code string
	ends time.Time
}

// SignInPath returns the path of a new sign-in link, which replaces any earlier one. Only this process knows it.
func (c *Console) SignInPath() string { return "/signin?code=" + c.link.issue(time.Now()) }

func (l *link) issue(now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.code, l.ends = strings.ToLower(rand.Text()), now.Add(LinkLife)
	return l.code
}

func (l *link) redeem(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	good := now.Before(l.ends) && subtle.ConstantTimeCompare([]byte(code), []byte(l.code)) == 1
	if good {
		l.ends = time.Time{}
	}
	return good
}

func (c *Console) followLink(v *visit) error {
	code := v.query("code")
	if v.r.Method == http.MethodGet && c.link.redeem(code, time.Now()) {
		c.sessions.begin(v, c.config.OperatorToken)
	} else if code != "" && c.resume(v) != nil {
		return refusal{http.StatusUnauthorized, "That link has been used, or has run out. Sign in with a token."}
	}
	return v.goTo("/", "")
}

func (c *Console) signIn(v *visit) error {
	if err := v.r.ParseForm(); err != nil {
		return unreadable(err)
	}
	token := strings.TrimSpace(v.field("token"))
	if err := c.identify(v, token); connect.CodeOf(err) == connect.CodeUnauthenticated {
		return refusal{http.StatusUnauthorized, "That token is not known here, or has been revoked."}
	} else if err != nil {
		return err
	}
	c.sessions.begin(v, token)
	return v.goBack("")
}

func (c *Console) signOut(v *visit) error {
	if err := c.sessions.end(v); err != nil {
		return err
	}
	return v.goTo("/", "")
}

func (c *Console) signedIn(handle handler) handler {
	return func(v *visit) error {
		if err := c.resume(v); err != nil {
			return err
		}
		if err := v.r.ParseForm(); err != nil {
			return unreadable(err)
		}
		return handle(v)
	}
}

// resume asks the API who the visitor is, each time, so that a revoked token ends its sessions.
func (c *Console) resume(v *visit) error {
	token, err := c.sessions.token(v)
	if err != nil {
		return err
	} else if token == "" && v.r.Method != http.MethodPost {
		return refusal{status: http.StatusUnauthorized}
	}
	if err = c.identify(v, token); connect.CodeOf(err) == connect.CodeUnauthenticated {
		return refusal{http.StatusUnauthorized, "Your session has ended. Sign in again."}
	}
	return err
}

func (c *Console) identify(v *visit, token string) error {
	v.Client = client.New(c.config.API, token)
	res, err := v.GetCaller(v.ctx, &pb.GetCallerRequest{})
	v.me = person{res.GetToken()}
	return err
}

// person is who has signed in. Their roles choose which buttons to show; the API decides what they may do.
type person struct{ *pb.Token }

func (p person) IsAdmin() bool { return slices.Contains(p.GetRoles(), pb.Role_ROLE_ADMIN) }
func (p person) Submits() bool {
	return p.IsAdmin() || slices.Contains(p.GetRoles(), pb.Role_ROLE_SUBMITTER)
}
func (p person) Approves() bool {
	return p.IsAdmin() || slices.Contains(p.GetRoles(), pb.Role_ROLE_APPROVER)
}
