package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// keywords are the parameters of a URL that pgx does not know, and would send to the server as settings.
type keywords map[string]string

// take removes a keyword and returns its value.
func (k keywords) take(name string) string {
	defer delete(k, name)
	return k[name]
}

// parsePostgresURL reads a URL as libpq would.
func parsePostgresURL(location string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil || !isPrintable(location) { // pgx's own message may quote part of the password
		return nil, errors.New("the URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
			"percent-encode any of @ : / ? # % in it, and check the files that it names")
	}
	k := keywords(config.RuntimeParams)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	fallback := k.take("fallback_application_name")
	k["application_name"] = cmp.Or(k["application_name"], fallback, "shipgrade")
	k["client_encoding"] = "UTF8" // Go's text is, whatever the URL or the role says
	// These only tune libpq. The watch on connections does the work of the first.
	for _, name := range []string{"tcp_user_timeout", "sslcompression", "load_balance_hosts", "gsslib", "gssdelegation"} {
		delete(k, name)
	}
	return config, errors.Join(k.setKeepAlives(config), k.setHostAddress(config), k.setTLSVersions(config), k.refuseUnmet())
}

func (k keywords) setKeepAlives(config *pgx.ConnConfig) error {
	var failures []error
	number := func(name, otherwise string) int {
		n, err := strconv.Atoi(cmp.Or(k.take(name), otherwise))
		if err != nil || n < 0 || n > math.MaxInt16 {
			failures = append(failures, fmt.Errorf("%s must be a whole number from 0 to %d", name, math.MaxInt16))
		}
		return n
	}
	dialer := net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable: number("keepalives", "1") != 0, Count: number("keepalives_count", "0"),
		Idle: time.Duration(number("keepalives_idle", "0")) * time.Second, Interval: time.Duration(number("keepalives_interval", "0")) * time.Second,
	}}
	config.DialFunc = dialer.DialContext
	return errors.Join(failures...)
}

func (k keywords) setHostAddress(config *pgx.ConnConfig) error {
	address := k.take("hostaddr")
	if address == "" {
		return nil
	} else if net.ParseIP(address) == nil || strings.HasPrefix(config.Host, "/") {
		return errors.New("hostaddr must be one IP address, in a URL that names its host")
	}
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{address}, nil }
	return nil
}

func (k keywords) setTLSVersions(config *pgx.ConnConfig) error {
	versions := map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}
	least, leastOK := versions[strings.ToLower(k.take("ssl_min_protocol_version"))]
	most, mostOK := versions[strings.ToLower(k.take("ssl_max_protocol_version"))]
	if !leastOK || !mostOK {
		return errors.New("ssl_min_protocol_version and ssl_max_protocol_version take TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3")
	}
	limit := func(c *tls.Config) {
		if c != nil {
			c.MinVersion, c.MaxVersion = least, most
		}
	}
	limit(config.TLSConfig)
	for _, fallback := range config.Fallbacks {
		limit(fallback.TLSConfig)
	}
	return nil
}

// refuseUnmet refuses a demand for a protection that pgx lacks, which must not be dropped in silence.
func (k keywords) refuseUnmet() error {
	for _, name := range []string{"gssencmode", "requiressl", "requirepeer", "sslcrl", "sslcrldir"} {
		switch k.take(name) {
		case "", "0", "disable", "prefer":
		default:
			return fmt.Errorf("%s asks for a protection that Shipgrade cannot give; use sslmode=verify-full", name)
		}
	}
	return nil
}
