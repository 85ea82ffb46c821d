// Package ci reads a job's labels (its branch, commit, name and pipeline), and what its code is to be
// compared with, from the variables of GitHub Actions, GitLab CI or Jenkins and from the job's git checkout.
package ci
