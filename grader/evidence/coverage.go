package evidence

import "shipgrade/grader/linemap"

// CoverageReport is the lines that a tool saw run, by the paths that it wrote, with slashes.
type CoverageReport struct {
	Lines linemap.Map
	// Roots are the folders that a relative path may start from.
	Roots []string
	// Module is the name of the part of a build that it is about, if it has one.
	Module string
}
