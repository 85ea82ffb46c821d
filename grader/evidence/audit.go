package evidence

// Audit says that accessibility was checked, even if no Barrier follows.
type Audit struct {
	// Failed is whether a rule crashed, so that its barriers are unknown.
	Failed bool
}

// Barrier is one element that breaks an accessibility rule. Its text is not masked yet.
type Barrier struct {
	Rule, Summary string
	// Impact is critical, serious, moderate or minor; empty if unknown.
	Impact        string
	Page, Element string
}
