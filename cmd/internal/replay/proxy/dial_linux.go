package proxy

import (
	"context"
	"net"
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
	return &promptConn{tcp, raw}, err
}

type promptConn struct {
	*net.TCPConn
	raw syscall.RawConn
}

// Read sets the option each time, as the kernel takes it back. Without it a read still works.
func (c *promptConn) Read(into []byte) (int, error) {
	_ = c.raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	return c.TCPConn.Read(into)
}
