package reference

// SpecInfo describes an OpenAPI document. Its text is safe to store and print.
type SpecInfo struct {
	Title   string `json:"title"`
	Version string `json:"version"`
	// OpenAPI is the version of the format, such as "3.1.0".
	OpenAPI    string `json:"openapi"`
	Operations int    `json:"operations"`
	// Notices are sentences about the document's flaws.
	Notices []string `json:"notices"`
}

// ShortHash is a spec's version as people read it.
func ShortHash(hash string) string { return hash[:min(len(hash), 10)] }
