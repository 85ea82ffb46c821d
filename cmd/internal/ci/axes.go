package ci

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ShardAxes names the leg of a matrix that a shard belongs to, as far as the variables tell it, or is "".
func ShardAxes(env Env, shard, count int) string {
	if env("GITHUB_ACTIONS") == "true" {
		return strings.TrimSpace(env("RUNNER_OS") + " " + env("RUNNER_ARCH")) // no variable holds the matrix
	}
	values, isMatrix := strings.CutPrefix(gitLabLeg.FindString(env("CI_JOB_NAME")), ": [")
	jobs, _ := strconv.Atoi(env("CI_NODE_TOTAL")) // 0 outside a matrix
	if env("GITLAB_CI") != "true" || !isMatrix || jobs <= count {
		return ""
	}
	axes := strings.Split(strings.TrimSuffix(values, "]"), ", ")
	own := slices.IndexFunc(axes, func(value string) bool { return value == strconv.Itoa(shard) || value == fmt.Sprint(shard, "/", count) })
	if own < 0 {
		return ""
	}
	// Sorted, since another axis may have the shard's number too, and so be the one that goes.
	return strings.Join(slices.Sorted(slices.Values(slices.Delete(axes, own, own+1))), " ")
}
