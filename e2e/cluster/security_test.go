package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/roundtable/roundtable/internal/doctor"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testnats"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/bus"
)

func file(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// selfSigned is a certificate for loopback that is also its own authority.
func selfSigned(t *testing.T) (cert, key string) {
	private := testbed.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	return file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: testbed.Must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))(t)})),
		file(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testbed.Must(x509.MarshalPKCS8PrivateKey(private))(t)}))
}

// operatorMode returns a server's configuration that wants a signed user, and that user's credentials.
func operatorMode(t *testing.T) (config, credentials string) {
	operator, system, account, user := testbed.Must(nkeys.CreateOperator())(t), testbed.Must(nkeys.CreateAccount())(t),
		testbed.Must(nkeys.CreateAccount())(t), testbed.Must(nkeys.CreateUser())(t)
	id := func(pair nkeys.KeyPair) string { return testbed.Must(pair.PublicKey())(t) }
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string { return testbed.Must(claims.Encode(by))(t) }
	withStreams := jwt.NewAccountClaims(id(account))
	withStreams.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	return file(t, fmt.Appendf(nil, "operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%s: %q, %s: %q}\n",
			sign(jwt.NewOperatorClaims(id(operator)), operator), id(system), id(system), sign(jwt.NewAccountClaims(id(system)), operator), id(account), sign(withStreams, operator))),
		file(t, testbed.Must(jwt.FormatUserConfig(sign(jwt.NewUserClaims(id(user)), account), testbed.Must(user.Seed())(t)))(t))
}

func TestBusWithCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	config, credentials := operatorMode(t)
	server := testnats.Start(t, "-c", config, "--tlsverify", "--tlscert", cert, "--tlskey", key, "--tlscacert", cert)
	for _, lacking := range []bus.Config{{CA: cert, Cert: cert, Key: key}, {Credentials: credentials, CA: cert}, {Credentials: credentials, Cert: cert, Key: key}} {
		lacking.URL = server.URL
		if _, err := bus.Open(t.Context(), lacking); err == nil || !strings.Contains(err.Error(), "connect to NATS") {
			t.Errorf("%+v: got %v", lacking, err)
		}
		if found := doctor.Bus(t.Context(), lacking); found.Status != doctor.Broken {
			t.Errorf("%+v: got %v", lacking, found)
		}
	}
	if found := doctor.Bus(t.Context(), bus.Config{URL: server.URL, Credentials: credentials, CA: cert, Cert: cert, Key: key}); found.Status != doctor.OK {
		t.Errorf("got %v", found)
	}
	process := testproc.Serve(t, testbed.TeamFile(script.New(t, script.Good), ""), nil,
		"--nats-url", server.URL, "--nats-creds", credentials, "--nats-ca", cert, "--nats-cert", cert, "--nats-key", key)
	if run := testbed.Remote(t, process.URL).Ask(question); run.Status != completed {
		t.Errorf("got %v", run)
	}
}
