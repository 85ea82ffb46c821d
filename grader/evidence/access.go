package evidence

import "time"

// Access is one line of an access log. It is raw evidence and may hold secrets.
type Access struct {
	// Time is zero if the line has none.
	Time time.Time
	// Method is empty if the line is no HTTP request.
	Method string
	// Path is escaped and has no query. It is "*" for a request that names no path.
	Path string
	// Status is what the client was sent; 0 if nothing.
	Status int
	// Text is the whole line, by which a log is known when it comes again.
	Text string
}
