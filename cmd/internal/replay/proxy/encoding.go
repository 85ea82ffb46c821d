package proxy

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"shipgrade/grader/evidence"
)

// MaxBody lets both bodies of a call fit the HAR reader's limit on an entry, even as base64.
const MaxBody = 16 << 20

// DecodeMessage undoes a body's Content-Encoding. A body that is not whole, cannot be decoded or
// grows past maxKeptBody is left out: it could be neither compared nor searched for credentials.
func DecodeMessage(header http.Header, body []byte, whole bool) evidence.Message {
	if !whole {
		return evidence.Message{Header: header}
	}
	if codings := header["Content-Encoding"]; codings != nil && len(body) > 0 {
		for _, coding := range slices.Backward(strings.Split(strings.Join(codings, ","), ",")) {
			var err error
			if body, err = undoCoding(strings.ToLower(strings.TrimSpace(coding)), body); err != nil {
				return evidence.Message{Header: header}
			}
		}
	}
	return evidence.Message{Header: header, Body: body, BodyKnown: true}
}

// DecodeRequest is decodedMessage with headers that fit the decoded body, so that it can be sent again.
func DecodeRequest(header http.Header, body []byte, whole bool) evidence.Message {
	m := DecodeMessage(header, body, whole)
	if m.BodyKnown && header["Content-Encoding"] != nil {
		m.Header = header.Clone()
		m.Header.Del("Content-Encoding")
		m.Header.Del("Content-Length")
	}
	return m
}

func undoCoding(coding string, body []byte) (decoded []byte, err error) {
	var plain io.Reader
	switch packed := bytes.NewReader(body); coding {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(packed)
	case "deflate":
		// Some servers send it without the zlib wrapping.
		if plain, err = zlib.NewReader(packed); err != nil {
			plain, err = flate.NewReader(bytes.NewReader(body)), nil
		}
	case "br":
		plain = brotli.NewReader(packed)
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(8*MaxBody)); err == nil {
			defer decoder.Close()
		}
		plain = decoder
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return nil, err
	}
	decoded, err = io.ReadAll(io.LimitReader(plain, MaxBody+1))
	if len(decoded) > MaxBody {
		return nil, bytes.ErrTooLarge
	}
	return decoded, err
}
