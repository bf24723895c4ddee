package api

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/grpcreflect/v2"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// listenTLS serves a node with a certificate for loopback, and returns its URL and a pool that trusts it.
func listenTLS(t *testing.T, s *testbed.Server) (string, *x509.CertPool) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	key := testbed.Must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))(t)
	pool := x509.NewCertPool()
	pool.AddCert(lender.Certificate())
	return testbed.Must(s.Node.Listen("127.0.0.1:0", write("CERTIFICATE", lender.Certificate().Raw), write("PRIVATE KEY", key)))(t).URL, pool
}

func TestEachProtocolCarriesCallsStreamsAndErrors(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, obliging)
	secure, pool := listenTLS(t, s)
	for name, options := range map[string][]connecthttp.Option{
		"connect": nil, "connect json": {connecthttp.WithProtoJSON()}, "grpc": {connecthttp.WithGRPC()}, "grpc-web": {connecthttp.WithGRPCWeb()},
	} {
		t.Run(name, func(t *testing.T) {
			callers := []caller{
				dial(t, s.URL, testbed.Token, options...),
				dialOver(t, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}, ForceAttemptHTTP2: true}, secure, testbed.Token, options...),
			}
			if name != "grpc" {
				callers = append(callers, dialOver(t, &http.Transport{}, s.URL, testbed.Token, options...))
			}
			for _, c := range callers {
				run := testbed.Must(c.call(&pb.SubmitRunRequest{Request: greeting, Wait: true}))(t)[0].(*pb.SubmitRunResponse).Run
				var watched []*pb.Event
				for _, res := range testbed.Must(c.call(&pb.WatchRunRequest{RunId: run.Id}))(t) {
					watched = append(watched, res.(*pb.WatchRunResponse).GetEvent())
				}
				same(t, "the events", watched, s.Events(run.Id))
				c.refuses(t, &pb.GetRunRequest{RunId: "absent"}, connect.CodeNotFound, "absent")
				c.refuses(t, &pb.WatchRunRequest{RunId: "absent"}, connect.CodeNotFound, "absent")
			}
			dial(t, s.URL, "", options...).refuses(t, &pb.ListRunsRequest{}, connect.CodeUnauthenticated)
		})
	}
	if _, err := dialOver(t, &http.Transport{}, strings.Replace(secure, "https", "http", 1), testbed.Token).call(&pb.ListRunsRequest{}); err == nil {
		t.Error("the TLS port took a call in plain text")
	}
}

func TestReflectionNeedsATokenAndDescribesEveryService(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", obliging)
	_, token := as(t, s, "", viewer)
	reflect := func(secret string) *grpcreflect.ClientStream {
		stream := grpcreflect.NewClient(dial(t, s.URL, secret, connecthttp.WithGRPC()).Client).NewStream(t.Context())
		t.Cleanup(func() { stream.Close() })
		return stream
	}
	_, err := reflect("").ListServices()
	refused(t, "reflection with no token", err, connect.CodeUnauthenticated)

	stream := reflect(token.Secret)
	listed := testbed.Must(stream.ListServices())(t)
	for _, method := range methods() {
		if !slices.Contains(listed, method.Parent().FullName()) || len(testbed.Must(stream.FileContainingSymbol(method.FullName()))(t)) == 0 {
			t.Errorf("reflection does not know %s", method.FullName())
		}
	}
}

func statusOf(t *testing.T, req *http.Request) int {
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	return res.StatusCode
}

func TestOnlyTheHealthChecksAreOpen(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", obliging)
	status := func(path string) int {
		return statusOf(t, testbed.Must(http.NewRequest(http.MethodGet, s.URL+path, nil))(t))
	}
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/": 401, "/metrics": 404, "/debug/pprof/": 404} {
		if got := status(path); got != want {
			t.Errorf("GET %s: %d, want %d", path, got, want)
		}
	}
	eachMethod(t, func(t *testing.T, method protoreflect.MethodDescriptor) {
		got := status(procedure(method) + "?encoding=json&message=%7B%7D")
		if got != http.StatusUnauthorized && got != http.StatusMethodNotAllowed {
			t.Errorf("GET gives %d", got)
		}
	})
}
