//go:build !linux

package proxy

import (
	"context"
	"net"
)

// Dial opens a connection on which calls are timed.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
}

// CanTellQuiet is whether IsQuiet works on this system.
const CanTellQuiet = false

// IsQuiet cannot tell here whether the other end has closed a connection.
func IsQuiet(net.Conn) bool { return false }
