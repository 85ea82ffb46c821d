//go:build hosting

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
)

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {
    listen %s ssl;
    ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    %s
  }
}`

// startNginx runs nginx in the foreground from a temporary prefix, and returns a transport that
// trusts its certificate.
func startNginx(t *testing.T, listen, location string) http.RoundTripper {
	program, err := exec.LookPath("nginx")
	if err != nil {
		t.Fatal("nginx is not on PATH. On Debian: apt-get install nginx, which puts it in /usr/sbin")
	}
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	clitest.Check(t, err)
	dir := t.TempDir()
	clitest.Write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	clitest.Write(t, dir, "certificate.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	nginx := exec.CommandContext(t.Context(), program, "-p", dir, "-e", "stderr", "-c", clitest.Write(t, dir, "nginx.conf", fmt.Sprintf(nginxConfig, listen, location)))
	nginx.Stderr, nginx.Cancel = os.Stderr, func() error { return nginx.Process.Signal(syscall.SIGTERM) }
	clitest.Check(t, nginx.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = nginx.Wait() // it ends by the signal, or has said why on stderr
	}()
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := net.Dial("tcp", listen); err == nil {
			clitest.Check(t, conn.Close())
			return lender.Client().Transport
		}
		select {
		case <-ended:
			t.Fatal("nginx ended before it listened")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// manualsLocation returns the manual's own settings for nginx, pointed at a backend.
func manualsLocation(t *testing.T, backend string) string {
	block := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(clitest.Read(t, "../../docs/operations.md"))[1]
	// From an address of its own, so that the proxy can be told from its client.
	return "proxy_bind 127.0.0.2;\n" + strings.NewReplacer("http://127.0.0.1:8080", backend, "/shipgrade/", subPath+"/").Replace(block)
}

func TestHostingBehindNginx(t *testing.T) {
	for name, passTo := range map[string]string{"path kept": "", "path stripped": "/"} {
		t.Run(name, func(t *testing.T) {
			database, listen := sampleDatabase(t), clitest.FreeAddress(t)
			public := "https://" + listen + subPath
			provider := startProvider(t, public, account{subject: "1", name: "sample", groups: []string{"engineers"}})
			address, stop := start(t, "serve", "--db", database, "--public-url", public, "--trusted-proxies", "127.0.0.2")
			accessLog := clitest.Write(t, t.TempDir(), "access.log", "")
			transport := startNginx(t, listen, "access_log "+accessLog+";\n"+manualsLocation(t, address+passTo))

			admin := newVisitor(t)
			admin.Transport = transport
			admin.joinAsAdmin(database, public)
			admin.crawl(public)
			clitest.Equal(t, "without the last slash", admin.get(public).Url.String(), public+"/")
			for elsewhere, want := range map[string]int{public + "/": 1, "https://" + listen + "/other/": 0} {
				to, err := url.Parse(elsewhere)
				clitest.Check(t, err)
				clitest.Equal(t, "cookies for "+elsewhere, len(admin.Jar.Cookies(to)), want)
			}

			person := newVisitor(t)
			person.Transport = transport
			clitest.Equal(t, "after signing on", provider.signOn(person, public+"/acceptances?state=all", "sample").Url.String(), public+"/acceptances?state=all")

			usual := http.DefaultTransport
			http.DefaultTransport = transport
			defer func() { http.DefaultTransport = usual }()
			clitest.Contains(t, submit(t, readyFile, "--server", public, "--job", "new").Want(exitReady).Stdout, public+"/reports/")

			proxyLog := clitest.Read(t, accessLog)
			clitest.Contains(t, proxyLog, subPath+"/acceptances")
			clitest.Equal(t, "one-time links in the proxy's log", regexp.MustCompile(`/welcome/\w+`).FindString(proxyLog), "")

			log := stop().Want(0).Stderr
			clitest.Contains(t, log, "client=127.0.0.1 by=sample")
			clitest.Equal(t, "the proxy was taken for a client", strings.Contains(log, "client=127.0.0.2"), false)
		})
	}
}
