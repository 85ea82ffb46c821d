package evidence

// Audit says that accessibility was checked, even if no Violation follows.
type Audit struct {
	// Failed is whether a rule crashed, so that its violations are unknown.
	Failed bool
}

// Violation is one element that breaks an accessibility rule. Its text is not masked yet.
type Violation struct {
	Rule, Summary string
	// Impact is critical, serious, moderate or minor; empty if unknown.
	Impact        string
	Page, Element string
}
