package remote_test

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	sbtest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	sbtest.Check(t, os.WriteFile(path, []byte(content), 0o600))
}

func (r *rig) terminate(t *testing.T) {
	t.Helper()
	sbtest.SkipOnWindows(t, "it has no SIGTERM")
	sbtest.Check(t, r.Process.Signal(syscall.SIGTERM))
}

func TestDrain(t *testing.T) {
	r := start(t, "--drain-delay", "2s") // longer than other programs get
	release := r.holdQueries(t)
	open := r.async(t, r.token(nil), items)
	r.awaitHeld(t, 1)
	r.terminate(t)
	sbtest.Eventually(t, "readiness to fail", func() bool { return r.Do(t.Context(), http.MethodGet, "/readyz", "").Body == "draining\n" })
	r.Call(t, r.token(nil), "list_metrics", "{}")
	sbtest.Eventually(t, "the port to close", func() bool { return r.Do(t.Context(), http.MethodGet, "/healthz", "").Status == 0 })
	release()
	if got, end := <-open, r.Wait(); !answered(got) || end.Code != 0 {
		t.Errorf("%+v\n%+v", got, end)
	}
	r.expectCalls(t, "list_metrics  analyst", "get_metric  analyst")
}

func TestTLS(t *testing.T) {
	r, dir := prepare(t), t.TempDir()
	lender := httptest.NewTLSServer(nil) // of a certificate, and of a client that trusts it
	defer lender.Close()
	pair, cert, key := lender.TLS.Certificates[0], filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	write(t, cert, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	write(t, key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: sbtest.Must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
	r.Remote = agenttest.Listen(t, r.env(), "--tls-cert", cert, "--tls-key", key)
	if got := r.Do(t.Context(), http.MethodGet, "/healthz", ""); got.Status == http.StatusOK {
		t.Errorf("without TLS: %+v", got)
	}
	r.URL = strings.Replace(r.URL, "http", "https", 1)
	for _, http2 := range []bool{false, true} {
		r.Client.Transport = &http.Transport{TLSClientConfig: lender.Client().Transport.(*http.Transport).TLSClientConfig.Clone(), ForceAttemptHTTP2: http2}
		r.Call(t, r.token(nil), "list_metrics", "{}")
	}
}

func TestHugeHeaders(t *testing.T) {
	r := start(t)
	if got := r.Post(t.Context(), strings.Repeat("x", 80<<10), takings); got.Status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("%+v", got)
	}
}

func TestTelemetryHasNoValues(t *testing.T) {
	r, received := prepare(t), map[string]*sbtest.Buffer{"/v1/traces": {}, "/v1/metrics": {}}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(received[req.URL.Path], req.Body) // what is missing fails below
	}))
	defer collector.Close()
	r.Remote = agenttest.Listen(t, append(r.env(), "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_SERVICE_NAME=reports"))
	token := r.token(claims{"sub": "Kimberly", "email": "kimberly@example.com", "email_verified": true})
	call := agenttest.CallMessage("get_metric", `{"name":"takings","filters":[{"column":"sale.region","op":"eq","value":"Zanzibar"}]}`)
	const traceID = "0123456789abcdef" // so that its bytes can be found as text
	r.Post(t.Context(), token, call, "Traceparent: 00-30313233343536373839616263646566-00000000000000a1-01", "Tracestate: a=Zanzibar", "User-Agent: Zanzibar")
	r.Post(t.Context(), token, agenttest.CallMessage("Zanzibar", "{}"))
	r.Post(t.Context(), token, message("Zanzibar", ""))
	r.Post(t.Context(), "Zanzibar", call)
	r.terminate(t)
	r.Wait()
	if !strings.Contains(received["/v1/metrics"].String(), "db.client.connection.pending_requests") {
		t.Error("the metrics lack the queue")
	}
	for path, own := range map[string]string{"/v1/traces": "tools/call get_metric", "/v1/metrics": "mcp.server.operation.duration"} {
		sent := received[path].String()
		for _, want := range []string{own, traceID, "reports", "get_metric", "analyst", "success", "unknown_name", "invalid_token"} {
			if !strings.Contains(sent, want) {
				t.Errorf("%s lacks %q", path, want)
			}
		}
		for _, value := range []string{"Zanzibar", "7654321", "imberly", "takings", "SELECT", token} {
			if strings.Contains(sent, value) {
				t.Errorf("%s has %q", path, value)
			}
		}
	}
}

func TestRefusesToStart(t *testing.T) {
	r := start(t)
	const local = "--listen 127.0.0.1:0 "
	for line, want := range map[string]string{
		"--listen 8080": "a host and a port",
		"--listen=:0":   "--public-url is needed",
		"--listen " + strings.TrimPrefix(r.URL, "http://"): "listen tcp",
		local + "--public-url http://sb.example.com":       "must begin with https://",
		local + "--public-url sb.example.com":              "plain URL",
		local + "--public-url https://example.com/sb":      "no path",
		local + "--allow-origin *":                         "plain URL",
		local + "--oidc-issuer http://login.example.com":   "must begin with https://",
		local + "--oidc-issuer " + r.provider.URL + "/":    "try: --oidc-issuer " + r.provider.URL + "\n",
		local + "--oidc-issuer " + r.provider.URL + "/x":   "cannot read the provider's metadata",
		local + "--oidc-issuer= --audience sb":             "need --oidc-issuer",
		local + "--tls-cert cert.pem":                      "both",
		local + "--tls-cert cert.pem --tls-key key.pem":    "cert.pem",
		local + "--max-concurrent-requests 0":              "1 or more",
		local + "--store-path missing.db":                  "no store",
		local + "--no-audit":                               "refused",
	} {
		got := sbtest.Run(t, sbtest.Cmd{Args: strings.Fields("sb-mcp " + line), Env: r.env(), Dir: t.TempDir()})
		if got.Code != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v", line, got)
		}
	}
	env := append(r.env(), "SB_LISTEN=8080")
	if got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-mcp"}, Env: env}); !strings.Contains(got.Stderr, "a host and a port") {
		t.Errorf("SB_LISTEN was not heeded: %+v", got)
	}
	if got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-mcp", "call", "list_metrics"}, Env: env}); got.Code != 0 {
		t.Errorf("SB_LISTEN kept a single call from running: %+v", got)
	}
}
