package postgres

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/url"
	"time"
)

const dialTimeout = 30 * time.Second

// dial connects as libpq does under the URL's sslmode, which is prefer by default. Its error names no port of ours.
func dial(ctx context.Context, u *url.URL) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", u.Host)
	if err == nil {
		conn, err = encrypt(ctx, conn, u)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failed.Err
	}
	return conn, err
}

func encrypt(ctx context.Context, conn net.Conn, u *url.URL) (_ net.Conn, err error) {
	mode := u.Query().Get("sslmode")
	if mode == "disable" {
		return conn, nil
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	defer func() {
		if err != nil {
			conn.Close()
		}
	}()
	answer := make([]byte, 1)
	if _, err := conn.Write(binary.BigEndian.AppendUint32([]byte{0, 0, 0, 8}, tlsCode)); err != nil {
		return nil, err
	}
	switch _, err := io.ReadFull(conn, answer); {
	case err != nil:
		return nil, err
	case answer[0] == 'S':
		secure := tls.Client(conn, &tls.Config{ServerName: u.Hostname(), InsecureSkipVerify: mode != "verify-full"})
		return secure, secure.HandshakeContext(ctx)
	case answer[0] != 'N':
		return nil, errNotPostgres
	case mode != "" && mode != "prefer":
		return nil, errors.New("it offers no TLS, which sslmode asks for")
	}
	return conn, nil
}
