package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"connectrpc.com/connect/v2/connectinprocess"
	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/node"
)

// session is a command's way to the API.
type session struct {
	*client.Client
	// own is the node in this process, or nil if a server takes the calls.
	own   *node.Node
	close func()
}

// apiOnly is the node of a command that makes no run move.
var apiOnly = node.Config{Services: []string{"api"}}

// action is what a command does with its session and its arguments.
type action func(ctx context.Context, s *session, args []string) error

// calling makes a command of an action that needs the API and none of the other services.
func (a *app) calling(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return a.with(cmd.Context(), apiOnly, args, do) }
}

// with does an action through a server if there is one, and otherwise through a private node.
func (a *app) with(ctx context.Context, config node.Config, args []string, do action) error {
	s, err := a.findServer()
	if s == nil && err == nil {
		s, err = a.openPrivate(ctx, config)
	}
	if err != nil {
		return err
	}
	defer s.close()
	return do(ctx, s, args)
}

func (a *app) openPrivate(ctx context.Context, config node.Config) (_ *session, err error) {
	if config.DataDir, err = a.data(); err != nil {
		return nil, err
	}
	a.address, config.Private, config.Token = "", true, rand.Text()
	n, stop, err := a.startNode(ctx, "roundtable", config)
	if err != nil {
		return nil, err
	}
	return &session{Client: client.New(connectinprocess.New(n.API), n.TokenFor(ctx, a.token(false))), own: n, close: stop}, nil
}

// findServer returns a session with --server, or with the server that holds the data folder, or nil.
func (a *app) findServer() (*session, error) {
	if a.server != "" {
		return a.namedServer()
	}
	dir, err := a.data()
	if err != nil {
		return nil, err
	}
	at := node.FindServer(dir)
	if at == nil {
		return nil, nil
	}
	var trust *tls.Config
	if at.Cert != "" {
		if trust, err = pinned(at.Cert); err != nil {
			return nil, fmt.Errorf("cannot read the certificate of the server that holds %s: %w", dir, err)
		}
	}
	token, caller := a.token(true), client.HTTPClient(trust, nil)
	if token == "" {
		return nil, usagef("there is no token for %s; set %s to the server's admin token, or to one from `roundtable tokens create`", at.URL, tokenVariable)
	}
	a.address = at.URL
	return &session{Client: client.Dial(caller, at.URL, token), close: caller.CloseIdleConnections}, nil
}

func (a *app) namedServer() (*session, error) {
	u, err := url.Parse(a.server)
	local := err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
	c, err := client.Open(client.Config{Server: a.server, Token: a.token(local), TLSCA: a.tlsCA})
	if err != nil {
		return nil, usage(err)
	}
	a.address = strings.TrimRight(a.server, "/")
	return &session{Client: c, close: func() {}}, nil
}

// token gives the data folder's admin token only to a server on this machine.
func (a *app) token(local bool) string {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if dir, err := a.data(); token == "" && local && err == nil {
		token, _ = node.ReadToken(dir) // the remedy is the same whatever the cause
	}
	return token
}

// pinned trusts the first certificate in a file and no other, whichever names it was made for.
func pinned(path string) (*tls.Config, error) {
	rest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return nil, errors.New(path + " holds no certificate")
		} else if block.Type != "CERTIFICATE" {
			continue
		}
		return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, block.Bytes) {
				return errors.New("its certificate is not the one in " + path)
			}
			return nil
		}}, nil
	}
}
