package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const dialTimeout = 5 * time.Second

// Config names a server. A field that is empty comes from its variable.
type Config struct {
	// Server is a URL such as http://127.0.0.1:7420, or else ROUNDTABLE_SERVER.
	Server string
	// Token is a secret, or else ROUNDTABLE_TOKEN.
	Token string
	// TLSCA is a PEM file of the issuers to trust in place of the system's, or else ROUNDTABLE_TLS_CA.
	TLSCA string
}

// Open returns a client of a server. It connects on the first call.
func Open(config Config) (*Client, error) {
	server := strings.TrimRight(strings.TrimSpace(cmp.Or(config.Server, os.Getenv("ROUNDTABLE_SERVER"))), "/")
	if server == "" {
		return nil, errors.New("no server is named; set ROUNDTABLE_SERVER to a URL such as http://127.0.0.1:7420")
	}
	if u, err := url.Parse(server); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return nil, errors.New("the server must be a URL such as http://127.0.0.1:7420, with no password: the token goes in ROUNDTABLE_TOKEN")
	}
	token := strings.TrimSpace(cmp.Or(config.Token, os.Getenv("ROUNDTABLE_TOKEN")))
	if token == "" {
		return nil, fmt.Errorf("there is no token for %s; set ROUNDTABLE_TOKEN to the server's admin token, or to one from `roundtable tokens create`", server)
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errors.New("the token holds a line break or a character outside ASCII; copy it again")
	}
	var trust *tls.Config
	if file := cmp.Or(config.TLSCA, os.Getenv("ROUNDTABLE_TLS_CA")); file != "" {
		trust = &tls.Config{RootCAs: x509.NewCertPool()}
		if issuers, err := os.ReadFile(file); err != nil {
			return nil, err
		} else if !trust.RootCAs.AppendCertsFromPEM(issuers) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", file)
		}
	}
	return Dial(HTTPClient(trust, http.ProxyFromEnvironment), server, token), nil
}

// HTTPClient returns an HTTP client for Dial. It follows no redirect, which could take the token elsewhere. Either
// argument may be nil.
func HTTPClient(trust *tls.Config, proxy func(*http.Request) (*url.URL, error)) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: proxy, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSClientConfig: trust,
			TLSHandshakeTimeout: dialTimeout, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: 90 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
