// Package load reads the results of k6, JMeter and vegeta. A sample is one request or transaction, a check
// is an assertion of the test, and a threshold is a bound that the test sets on one of its metrics.
package load
