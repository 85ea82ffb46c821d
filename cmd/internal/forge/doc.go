// Package forge keeps one comment up to date on a GitHub pull request or a GitLab merge request, from
// a CI job and with its token. The comment's text comes from render.
package forge
