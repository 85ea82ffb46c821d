// Package coverage counts the calls in production's access logs, and collects Coverage: the share of them that went to
// endpoints which the run called. A pool counts together the calls whose paths are too many to keep.
package coverage
