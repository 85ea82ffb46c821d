package admin

import (
	"net"
	"testing"

	"shipgrade/grader/testkit"
)

func TestAllOfIPv4IsNoProxyEvenWrittenAsIPv6(t *testing.T) {
	for proxy, taken := range map[string]bool{"::ffff:0:0/96": false, "::ffff:10.0.0.1/96": false, "::ffff:10.0.0.0/120": true, "2001:db8::/96": true} {
		if _, err := (&hostingFlags{TrustedProxies: []string{proxy}}).proxies(); (err == nil) != taken {
			t.Errorf("%s: got %v", proxy, err)
		}
	}
}

func FuzzHostingFlagsSettleAndNeverTrustEveryone(f *testing.F) {
	f.Add("https://Tools.example:443/team/shipgrade/", "10.0.0.0/24")
	f.Add("http://a:80", "::ffff:10.0.0.0/104")
	f.Add("http://[::1]:8080", " ::1")
	f.Fuzz(func(t *testing.T, address, proxy string) {
		flags := hostingFlags{PublicURL: address, TrustedProxies: []string{proxy}}
		if first, err := flags.publicURL(); err == nil {
			if again, err := (&hostingFlags{PublicURL: first}).publicURL(); again != first || err != nil {
				t.Errorf("%q becomes %q: %v", first, again, err)
			}
		}
		ranges, _ := flags.proxies() // none if refused
		for _, within := range ranges {
			if within.Contains(net.IPv4(1, 0, 0, 1)) && within.Contains(net.IPv4(203, 0, 113, 1)) {
				t.Errorf("%v holds every address", within)
			}
		}
	})
}

func TestThePublicAddressIsWrittenAsABrowserWould(t *testing.T) {
	for given, want := range map[string]string{
		"HTTPS://Tools.Example:443/Ship-grade/": "https://tools.example/Ship-grade", "http://[::1]:8080/": "http://[::1]:8080",
		"http://tools.example:443/reports2": "http://tools.example:443/reports2",
	} {
		got, err := (&hostingFlags{PublicURL: given}).publicURL()
		testkit.Must(t, err)
		testkit.Same(t, given, got, want)
	}
}
