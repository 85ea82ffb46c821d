package webhook

import (
	"net/http"
	"net/netip"
	"testing"
)

// This only parses: nothing is looked up or sent.
func FuzzAURLThatIsTakenMakesARequestToAnAllowedHost(f *testing.F) {
	f.Add("https://user:pass@hooks.example.com:8443/a?b#c")
	f.Add("http://[::ffff:127.0.0.1%25lo]:80/")
	f.Fuzz(func(t *testing.T, text string) {
		if CheckURL(text) != nil {
			return
		}
		r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if ip, err := netip.ParseAddr(r.URL.Hostname()); err == nil && forbidden(ip) {
			t.Errorf("it leads to %s", ip)
		}
	})
}
