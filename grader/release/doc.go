// Package release makes one decision of all the results of a build, and packs it with all that it
// rests on into a bundle that can be graded again without a server.
//
// A result is a readiness report, a Quality iteration or a Rollout result. A build is the results that
// share a build name. MarkReplaced says which of them a later try has replaced, Expectations which jobs
// must be among the rest, and Build.Decide gives the verdict that Home, the badge, webhooks and the gate
// command all show.
// A pipeline is one CI run, and its legs are the results that it sent under one job name.
package release
