// Package proxy is the HTTP code under record, mock and play: listeners, forwarding, tunnels, the
// decoding of bodies, and trace headers.
package proxy
