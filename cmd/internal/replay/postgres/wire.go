package postgres

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

const (
	// maxMessage is the most of a message that is held in memory, and of an answer's rows that is kept.
	maxMessage = 16 << 20
	// maxStartup and maxOnWire are PostgreSQL's own limits.
	maxStartup, maxOnWire = 10_000, 1 << 30
	bufferSize            = 32 << 10
	headerSize            = 5
)

// What a connection's first packet may have in place of a protocol version.
const (
	cancelCode = 80877102 + iota
	tlsCode
	gssCode
)

var errNotPostgres = errors.New("it does not speak PostgreSQL's protocol")

// message is one message of either side. Its body is valid until the next is read.
type message struct {
	kind byte
	body []byte
	// unread counts the bytes past maxMessage, which the caller must take from the reader.
	unread int64
}

// reader reads messages. Before it waits for one, it sends off what was written in answer to the earlier ones.
type reader struct{ *bufio.Reader }

type flushingSource struct {
	from io.Reader
	out  *bufio.Writer
}

func (s flushingSource) Read(into []byte) (int, error) {
	if err := s.out.Flush(); err != nil {
		return 0, err
	}
	return s.from.Read(into)
}

func newPipe(from io.Reader, to io.Writer) (reader, *bufio.Writer) {
	out := bufio.NewWriterSize(to, bufferSize)
	return reader{bufio.NewReaderSize(flushingSource{from, out}, bufferSize)}, out
}

func (r reader) next() (m message, err error) {
	header, err := r.take(headerSize)
	if err != nil {
		return m, err
	}
	size := int64(binary.BigEndian.Uint32(header[1:])) - 4
	if size < 0 || size > maxOnWire {
		return m, errNotPostgres
	}
	m.kind, m.unread = header[0], max(size-maxMessage, 0)
	m.body, err = r.take(int(size - m.unread))
	return m, err
}

// take allocates only for bytes that have come, whatever length was announced.
func (r reader) take(size int) ([]byte, error) {
	if size > bufferSize {
		var large bytes.Buffer
		_, err := io.CopyN(&large, r, int64(size))
		return large.Bytes(), err
	}
	text, err := r.Peek(size)
	_, _ = r.Discard(len(text)) // they are buffered
	return text, err
}

// forward writes a message as it came.
func (r reader) forward(m message, to *bufio.Writer) error {
	to.Write(binary.BigEndian.AppendUint32(append(to.AvailableBuffer(), m.kind), uint32(int64(len(m.body))+m.unread+4))) //nolint:errcheck // a writer keeps its error
	if _, err := to.Write(m.body); err != nil || m.unread == 0 {
		return err
	}
	// Without the wrapper the writer would lend its buffer to a read, which flushes it.
	_, err := io.CopyN(struct{ io.Writer }{to}, r, m.unread)
	return err
}

// startup is a connection's first packet, with its length.
type startup []byte

func (s startup) code() uint32 { return binary.BigEndian.Uint32(s[4:]) }

// parameters returns such as the user and the database.
func (s startup) parameters() map[string]string {
	found := map[string]string{}
	for fields := bytes.Split(s[8:], []byte{0}); len(fields) > 1 && len(fields[0]) > 0; fields = fields[2:] {
		found[string(fields[0])] = string(fields[1])
	}
	return found
}

// readStartup declines encryption, and returns the packet that opens a session or cancels a statement.
func readStartup(client io.ReadWriter) (startup, error) {
	for range 3 {
		packet := make(startup, 8)
		if _, err := io.ReadFull(client, packet); err != nil {
			return nil, err
		}
		size, code := binary.BigEndian.Uint32(packet), packet.code()
		if size < 8 || size > maxStartup || code>>16 != 3 && (code < cancelCode || code > gssCode) {
			break
		}
		packet = append(packet, make([]byte, size-8)...)
		if _, err := io.ReadFull(client, packet[8:]); err != nil || code != tlsCode && code != gssCode {
			return packet, err
		}
		if _, err := client.Write([]byte{'N'}); err != nil {
			return nil, err
		}
	}
	return nil, errNotPostgres
}

// reset makes the closing of a connection a TCP reset.
func reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		tcp.SetLinger(0) //nolint:errcheck // a plain close denies the answer too
	}
}
