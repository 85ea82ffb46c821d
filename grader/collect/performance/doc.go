// Package performance collects latency, from load tests or else from inbound calls, and what load tests give to
// Regression. A layout is one of the ways in which a tool writes the same test, such as a summary or samples.
package performance
