// Package ci reads a job's branch, commit, name and link from the variables of GitHub Actions,
// GitLab CI or Jenkins.
package ci
