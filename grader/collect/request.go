package collect

import (
	"io/fs"

	"shipgrade/grader/config"
	"shipgrade/grader/reference"
)

// Input is a file or folder that the user named. Path is within FS; Name is how messages and
// sources call it.
type Input struct {
	FS         fs.FS
	Path, Name string
}

// Request is everything that one report is made from.
type Request struct {
	// ListTests asks for every test, not only those that failed, as a server keeps their history.
	ListTests bool
	Evidence  []Input
	// Live, if not nil, stands in for Evidence and Recording.
	Live *Live
	// Recording is the same kinds of file from the reference run, and Noise from a second one.
	Recording, Noise []Input
	// Origin, unless empty, keeps only the reference runs' inbound calls to it, as Origin spells it.
	Origin string
	// Production is access logs, taken whole. Without any, StoredProduction stands in, if not nil.
	Production       []Input
	StoredProduction *reference.Production
	// Spec is the service's OpenAPI document; nil if there is none.
	Spec *Input
	// Workload is "[NAMESPACE/]NAME" of what ran in the cluster. Service stands in for it.
	Workload, Service string
	Config            config.Config
	// Checkout is nil where the source is not at hand.
	Checkout *Checkout
	// Change is nil where none can be known.
	Change ChangeLoader
	// KeepLines asks for every line of the coverage reports, as shards merge by them.
	KeepLines bool
	// CommandSucceeded is whether the command that wrote the evidence is known to have exited with 0.
	CommandSucceeded bool
	// ThrownIterations is how many iterations k6 logged an exception for; nil if its log was not seen.
	ThrownIterations *int64
}

// Role is the part that a file plays in a report.
type Role int

// The roles. Each but the first is named for its field of Request.
const (
	ThisRun Role = iota // the run under test
	Recording
	Noise
	Production
)

// kindSuffix follows the kind of a file that is not of the run under test.
func (r Role) kindSuffix() string {
	return map[Role]string{Recording: " (recording)", Noise: " (noise)"}[r]
}
