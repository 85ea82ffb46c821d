// Package observe writes the request log, and keeps the Prometheus metrics that /metrics serves.
package observe
