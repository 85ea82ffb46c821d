// Package builds finds which stored results count for a build, and whose verdict a service shows.
// Home, the badge, webhooks, releases and retention all ask here, so it imports no workflow and checks
// no permission. The legs of a job are its results from one CI run, as a matrix sends them.
package builds
