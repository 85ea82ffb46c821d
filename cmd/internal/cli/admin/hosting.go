package admin

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/web"
)

// hostingFlags say how the server is reached, watched and stopped.
type hostingFlags struct {
	PublicURL      string        `help:"The address at which people reach the server, with its sub-path if it has one." placeholder:"URL"`
	TrustedProxies []string      `help:"The addresses or ranges of the proxies whose X-Forwarded headers count." placeholder:"ADDR"`
	LogFormat      string        `default:"text" enum:"text,json" help:"The form of the log: text or json."`
	LogLevel       string        `default:"info" enum:"info,warn,error" help:"The least that is logged: info (every request), warn or error."`
	StopDelay      time.Duration `default:"0s" help:"How long to go on serving after a signal to stop, while /readyz fails."`
}

// plainPath holds nothing that needs an escape in an address, a cookie or a proxy's settings.
var plainPath = regexp.MustCompile(`^(/[\w.~-]+)*$`)

// publicURL returns the address as a browser would write it, with no slash at its end; "" if there is none.
func (f *hostingFlags) publicURL() (string, error) {
	if f.PublicURL == "" {
		return "", nil
	}
	u, err := url.Parse(strings.TrimSuffix(f.PublicURL, "/"))
	if err != nil || !isBaseURL(u) || strings.Contains(f.PublicURL, "#") {
		return "", errors.New("--public-url must be an address such as https://tools.example.com/shipgrade, with no user, query or fragment")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); (err != nil || port == 0) && u.Port() != "" {
		return "", errors.New("--public-url: the port must be from 1 to 65535")
	}
	if base := u.EscapedPath(); !plainPath.MatchString(base) || base != "" && path.Clean(base) != base {
		return "", errors.New("--public-url: each step of the path must be a name of letters, digits and ._~-")
	}
	if web.IsOwnPath(u.Path) {
		return "", fmt.Errorf("--public-url: %s starts as one of Shipgrade's own addresses does; choose another path, such as /shipgrade", u.Path)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort) + u.Path, nil
}

func isBaseURL(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https") && u.User == nil && u.RawQuery+u.Fragment == "" && !u.ForceQuery
}

func (f *hostingFlags) proxies() (ranges []*net.IPNet, err error) {
	for _, proxy := range f.TrustedProxies {
		text := strings.TrimSpace(proxy)
		if one, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(one, one.BitLen()).String()
		}
		_, within, err := net.ParseCIDR(text)
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies: %q must be an IP address, or a range such as 10.0.0.0/24", proxy)
		}
		// A range prints as it matches, so ::ffff:0:0/96 does as 0.0.0.0/0.
		if strings.HasSuffix(within.String(), "/0") {
			return nil, fmt.Errorf("--trusted-proxies: %q would let anyone choose their own address; name the proxies", proxy)
		}
		ranges = append(ranges, within)
	}
	return ranges, nil
}

func (f *hostingFlags) logger(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: map[string]slog.Level{"info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}[f.LogLevel]}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// announce tells whoever started the server something, without a plain line in a log of JSON.
func (f *hostingFlags) announce(c *console.Console, log *slog.Logger, message string) {
	if f.LogFormat == "json" {
		log.Info(message)
	} else {
		c.Notef("%s", message)
	}
}
