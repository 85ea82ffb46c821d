package proxy

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
)

// Dial opens a connection on which calls are timed. It acknowledges what it reads at once: a server that writes headers
// and body apart would else wait 40 ms for that on each reused connection, which would count as the service's time.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	tcp, isTCP := conn.(*net.TCPConn)
	if !isTCP {
		return conn, err
	}
	raw, err := tcp.SyscallConn()
	return &promptConn{TCPConn: tcp, raw: raw}, err
}

type promptConn struct {
	*net.TCPConn
	raw syscall.RawConn
	// acknowledged says that a write, which acknowledges all that came before it, has followed the last read.
	acknowledged atomic.Bool
}

func (c *promptConn) Write(text []byte) (int, error) {
	c.acknowledged.Store(true)
	return c.TCPConn.Write(text)
}

// Read sets the option each time that it is needed, as the kernel takes it back. Without it a read still works.
func (c *promptConn) Read(into []byte) (int, error) {
	if !c.acknowledged.Load() {
		_ = c.raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	}
	defer c.acknowledged.Store(false)
	return c.TCPConn.Read(into)
}

// CanTellQuiet is whether IsQuiet works on this system.
const CanTellQuiet = true

// IsQuiet reports whether the other end of a connection from Dial has neither closed it nor sent anything unread.
// It does not wait. If it reports false, the connection is of no further use.
func IsQuiet(conn net.Conn) (quiet bool) {
	if c, isOurs := conn.(*promptConn); isOurs {
		_ = c.raw.Control(func(fd uintptr) {
			_, err := syscall.Read(int(fd), make([]byte, 1))
			quiet = errors.Is(err, syscall.EAGAIN)
		})
	}
	return quiet
}
