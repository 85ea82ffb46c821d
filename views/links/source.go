package links

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/linemap"
)

// jobAddress is a repository's address, then what GitHub or GitLab add for a job.
var jobAddress = regexp.MustCompile(`^(https?://[^?#]+?)(?:/actions/runs/\d|(/-)/(?:jobs|pipelines)/\d)`)

// Source returns the address of some lines on the forge that ran a report's job, or "" if that is not known.
// The commit is the one that was checked out; without it the report's stands in.
func Source(labels *grader.Labels, commit, path string, lines linemap.Range) string {
	forge := jobAddress.FindStringSubmatch(labels.JobURL)
	commit = cmp.Or(commit, labels.Commit)
	if forge == nil || commit == "" || strings.HasPrefix(path, "/") || strings.Contains(path, "../") || strings.Contains(path, ":") {
		return ""
	}
	anchor := "L%d-L%d"
	if forge[2] != "" {
		anchor = "L%d-%d"
	}
	file := url.URL{Path: path, Fragment: fmt.Sprintf(anchor, lines[0], lines[1])}
	return forge[1] + forge[2] + "/blob/" + url.PathEscape(commit) + "/" + file.String()
}
