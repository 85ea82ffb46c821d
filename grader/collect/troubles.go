package collect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
)

// troubleID holds no name of a pod, a workload or a namespace, any of which may be made for one run.
// The container is empty for what happened to a whole pod.
type troubleID struct{ check, container string }

type trouble struct {
	count         int64
	pods, reasons map[string]bool
}

// troubles adds up the findings of Runtime health.
type troubles map[troubleID]*trouble

func (t troubles) add(check, container, pod string, count int64) {
	if id := (troubleID{check, container}); count > 0 {
		t[id] = cmp.Or(t[id], &trouble{pods: map[string]bool{}, reasons: map[string]bool{}})
		t[id].count += count
		t[id].pods[pod] = true
	}
}

// addOnce counts a pod once, however many facts tell of its trouble.
func (t troubles) addOnce(check, container, pod string) {
	if known := t[troubleID{check, container}]; known == nil || !known.pods[pod] {
		t.add(check, container, pod, 1)
	}
}

// addNeverReady counts 1 for the workload, however many of its pods did not start.
func (t troubles) addNeverReady(pod, reason string) {
	t.add(grader.CheckNeverReady, "", pod, 1)
	found := t[troubleID{check: grader.CheckNeverReady}]
	found.count, found.reasons[reason] = 1, true
}

// Each sentence is given the pods and their workload.
var (
	containerSentences = map[string]string{
		grader.CheckRestart:       "The container restarted in %s of %s.",
		grader.CheckOOMKill:       "The container was killed for want of memory in %s of %s. A pod shows only its last kill, so there may have been more.",
		grader.CheckCrashLoop:     "The container kept crashing in %s of %s.",
		grader.CheckReadinessWait: "The container failed its readiness probe in %s of %s.",
	}
	podSentences = map[string]string{
		grader.CheckNeverReady:    "%s of %s did not become ready.",
		grader.CheckEvicted:       "The cluster evicted %s of %s.",
		grader.CheckRestart:       "%s of %s failed, and another pod took over.",
		grader.CheckReadinessWait: "%s of %s kept the workload waiting to be ready.",
	}
)

func (t troubles) findings(of workload) []grader.Finding {
	findings := make([]grader.Finding, 0, len(t))
	for id, found := range t {
		var pods fileList
		for _, pod := range slices.Sorted(maps.Keys(found.pods)) {
			pods.add(pod)
		}
		sentence := cmp.Or(containerSentences[id.check], podSentences[id.check])
		if id.container == "" {
			sentence = cmp.Or(podSentences[id.check], sentence)
		}
		detail := fmt.Sprintf(sentence, pods, of)
		if len(found.reasons) > 0 {
			detail += " Why: " + strings.Join(slices.Sorted(maps.Keys(found.reasons)), ", ") + "."
		}
		findings = append(findings, grader.Finding{Check: id.check, Field: id.container, Count: found.count, Detail: detail})
	}
	return findings
}
