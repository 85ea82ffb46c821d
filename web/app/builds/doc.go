// Package builds keeps each result in its build, and loads a build to be decided by package release.
// Home, the badge, webhooks, the gate and retention all ask here, so it imports no workflow and checks
// no permission.
//
// A build is on the default branch if any of its results is. A service's current build is the one
// there that the server saw last for the first time. Results with no build label and no commit make
// up one build with no name, which is as new as its newest result.
package builds
