package wire

import (
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/config"
	"shipgrade/grader/reference"
)

// Rules is what a runner needs before it collects evidence for a service.
type Rules struct {
	// Exists is false for a service that its first report will create.
	Exists bool   `json:"exists"`
	Config Config `json:"config"`
	// DefaultBranch lets a runner keep a pull request from passing as it.
	DefaultBranch string `json:"default_branch"`
	// Spec is the attached OpenAPI document; nil if there is none.
	Spec *AttachedSpec `json:"spec"`
	// Production is the stored traffic of the coverage window; nil if none was ever sent.
	Production *reference.Production `json:"production"`
}

// Config is one saved version of a test config.
type Config struct {
	grader.ConfigRef
	Author    string    `json:"author"`
	Note      string    `json:"note,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	config.Config
}

// ConfigLabels name a config, and say why a version of it is saved.
type ConfigLabels struct {
	Name string `json:"name" validate:"required,max=100,name"`
	Note string `json:"note" validate:"max=200,line"`
}

// AttachedSpec is a spec with its content.
type AttachedSpec struct {
	Hash    string `json:"hash"`
	Content []byte `json:"content"`
}

// Request returns the start of a request that collects under these rules. A spec or production
// logs that the caller adds take the place of the stored ones.
func (r *Rules) Request(service string) collect.Request {
	req := collect.Request{ListTests: true, Service: service, Config: r.Config.Config, StoredProduction: r.Production}
	if r.Spec != nil {
		req.Spec = collect.SpecFromBytes("the attached spec "+reference.ShortHash(r.Spec.Hash), r.Spec.Content)
	}
	return req
}

// Traffic is a service's stored production traffic in its coverage window, a sum for each day.
type Traffic struct {
	WindowDays int `json:"window_days"`
	// LastDay is the latest day that has counts, in the window or not; empty if none was ever sent.
	LastDay string `json:"last_day"`
	reference.Production
}
