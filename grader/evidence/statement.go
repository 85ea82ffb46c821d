package evidence

// Statement is one SQL statement that the service sent. It is raw evidence and may hold secrets.
type Statement struct {
	SQL string
	// Error is what the database answered if the statement failed: its SQLSTATE, else its message.
	Error   string
	TraceID string // as Exchange.TraceID gives it
	// Mock is how a database mock dealt with it; empty if it went to a real database.
	Mock MockOutcome
}
