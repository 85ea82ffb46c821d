package quality

import (
	"slices"
	"strings"

	"shipgrade/grader/config"
)

// Dimension is one of the five things that are scored.
type Dimension string

// The dimensions.
const (
	Correctness   Dimension = "correctness"
	Completeness  Dimension = "completeness"
	Integrity     Dimension = "integrity"
	Quality       Dimension = "quality"
	Accessibility Dimension = "accessibility"
)

// Dimensions returns the dimensions in scorecard order.
func Dimensions() (all [5]Dimension) {
	for i, name := range config.QualityDimensions() {
		all[i] = Dimension(name)
	}
	return all
}

// Index is the dimension's index in Dimensions, or -1.
func (d Dimension) Index() int {
	all := config.QualityDimensions()
	return slices.Index(all[:], string(d))
}

// Name is the dimension as a heading.
func (d Dimension) Name() string { return strings.ToUpper(string(d[:1])) + string(d[1:]) }

// Question says what the dimension measures.
func (d Dimension) Question() string { return dimensionTable[d.Index()].question }

// Rule words the dimension's gate.
func (d Dimension) Rule() string { return dimensionTable[d.Index()].rule }

// dimensionInfo is a row of the table of dimensions, with its gate.
type dimensionInfo struct {
	question, rule string
	// criteria names the acceptance criteria that multiply it, of which minPercent must pass.
	criteria   string
	minPercent int64
	// maxMajors is 0 for a gate that takes any number.
	maxMajors                          int64
	needsBuild, needsPlan, noCriticals bool
}

var dimensionTable = [5]dimensionInfo{
	{
		question: "Does the code do the right thing?", rule: "No criticals, and at least 95% of functional acceptance criteria pass",
		criteria: "functional", minPercent: 95, noCriticals: true,
	},
	{
		question: "Is everything the brief asked for there?", rule: "At least 90% of coverage acceptance criteria pass, and no planned file is missing",
		criteria: "coverage", minPercent: 90, needsPlan: true,
	},
	{question: "Do the files fit together?", rule: "Something was built, and there are no criticals", needsBuild: true, noCriticals: true},
	{question: "Is the code well built?", rule: "Something was built, no criticals, and at most 2 majors", needsBuild: true, noCriticals: true, maxMajors: 2},
	{question: "Can everyone use it?", rule: "Something was built, no criticals, and at most 3 majors", needsBuild: true, noCriticals: true, maxMajors: 3},
}

// Severity is how much an issue weighs.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

// Severities returns the severities, worst first.
func Severities() [3]Severity { return [3]Severity{Critical, Major, Minor} }

// Index is the severity's index in Severities, or -1.
func (s Severity) Index() int {
	all := Severities()
	return slices.Index(all[:], s)
}

// HalfLife is how many issues of this severity halve a dimension.
func (s Severity) HalfLife() float64 { return [...]float64{1, 4, 20}[s.Index()] }
