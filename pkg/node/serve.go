package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"connectrpc.com/connect/v2/connectinprocess"

	"github.com/roundtable/roundtable/services/api"
	"github.com/roundtable/roundtable/services/console"
)

const (
	readyTimeout = 2 * time.Second
	// shutdownTimeout is how long calls in progress may take once the node is stopping.
	shutdownTimeout = 5 * time.Second
)

// LinkLife is how long the link that signs in to the console is good for.
const LinkLife = console.LinkLife

// Listening says where a node takes calls.
type Listening struct {
	Address
	// Loopback is true if only this machine can reach it.
	Loopback bool
	// Console is served wherever the API is, and is nil elsewhere.
	Console *console.Console
}

// Listen serves /healthz, /readyz and, if the node runs the API, that and the web console, until the node closes. With
// a certificate and a key, which are PEM files, it uses TLS. Without, the console answers only as localhost, an IP
// address, the host in address or one of consoleHosts.
func (n *Node) Listen(address, cert, key string, consoleHosts ...string) (Listening, error) {
	at, mux := Listening{Address: Address{URL: "http://"}}, n.probes()
	if n.API != nil {
		host, _, _ := net.SplitHostPort(address) // net.Listen refuses a malformed one
		at.Console = console.New(console.Config{
			API: connectinprocess.New(n.API), OperatorToken: n.Token, Hosts: append([]string{host}, consoleHosts...),
			DocumentBytes: n.config.Limits.DocumentBytes, Documents: n.config.Limits.Documents, Store: n.shelf.Store,
		})
		api.Mount(mux, n.API)
		mux.Handle("/", at.Console)
	}
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	server := &http.Server{
		Handler: mux, Protocols: protocols, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	serve := server.Serve
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return at, fmt.Errorf("cannot use TLS: %w; give both --tls-cert and --tls-key, as PEM files", err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
		at.URL, serve = "https://", func(l net.Listener) error { return server.ServeTLS(l, "", "") }
		at.Cert, _ = filepath.Abs(cert)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return at, fmt.Errorf("%w; choose another address with --listen", err)
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if at.Loopback = bound.IP.IsLoopback(); bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	at.URL += bound.String()
	n.services.Go(func() {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the listener has failed", "error", err)
		}
	})
	n.services.Go(func() {
		<-n.running.Done()
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
	})
	return at, n.advertise(at.Address)
}

func (n *Node) probes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		switch {
		case n.shelf.Store.Ping(ctx) != nil:
			http.Error(w, "the store is unavailable", http.StatusServiceUnavailable)
		case !n.Journal.Bus().Connected():
			http.Error(w, "the bus is unavailable", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}
