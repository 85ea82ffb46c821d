// Package intake receives submissions and multipart uploads, and bounds the memory and disk that they take
// together. A turn is the right to be decoded and graded now; a submission waits for one in a queue.
package intake
