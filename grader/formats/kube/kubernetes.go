package kube

import (
	"errors"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var (
	// kubeStart is how kubectl and the API server begin a list, a pod or an event.
	kubeStart = regexp.MustCompile(`(?i)^\{\s*(?:"apiVersion"\s*:\s*"(?:events\.k8s\.io/)?v1\w*"\s*,\s*(?:"items"|"kind"\s*:\s*"(?:Pod|Event)?(?:List)?")` +
		`|"kind"\s*:\s*"(?:(?:Pod|Event)(?:List)?|List)"\s*,\s*"apiVersion")`)
	// kubeItem finds pods and events in a list that does not say what it is.
	kubeItem = regexp.MustCompile(`(?i)"(?:involvedObject|regarding)"\s*:\s*\{|"(?:containerStatuses|qosClass|dnsPolicy)"\s*:`)
)

// Matches recognizes a listing of pods or events.
func Matches(head *scan.Head) bool {
	switch strings.ToLower(head.JSONKey) {
	case "apiversion":
		return kubeStart.Match(head.Text)
	case "items", "involvedobject", "regarding":
		return kubeItem.Match(head.Text)
	}
	return false
}

type kubeReader struct {
	sink *evidence.Sink
	sent int
}

// Read sends each pod, and each event of a pod.
func Read(f *scan.Source, sink *evidence.Sink) error {
	r := &kubeReader{sink: sink}
	err := f.EachDocument(r.object)
	if err != nil || r.sent > 0 {
		return err
	}
	return sink.Notices.Send("It holds no pod's status and no event of a pod, which says nothing about the workload's health.")
}

// object reads a list, a pod, an event, or something else, which it passes over. A pod's spec is
// never decoded: it may hold secrets.
func (r *kubeReader) object(j *scan.JSON) error {
	var o kubeObject
	err := j.Members(func(key string) error {
		switch strings.ToLower(key) {
		case "items":
			return j.List(r.object)
		case "kind":
			return j.Decode(&o.kind)
		case "metadata":
			return j.Decode(&o.metadata)
		case "status":
			if o.kind == "" || o.kind == "Pod" {
				return j.Decode(&o.status)
			}
		case "involvedobject", "regarding":
			return j.Decode(&o.subject)
		case "reason":
			return j.Decode(&o.reason)
		case "message", "note":
			return j.Decode(&o.message)
		case "count", "deprecatedcount":
			return j.Decode(&o.count)
		case "lasttimestamp", "deprecatedlasttimestamp":
			return j.Decode(&o.last)
		case "series":
			return j.Decode(&o.series)
		}
		return j.Skip()
	})
	if err != nil {
		return err
	}
	return r.send(j, &o)
}

func (r *kubeReader) send(j *scan.JSON, o *kubeObject) error {
	switch {
	case (o.subject.Kind == "Pod" || o.reason == failedCreate) && o.subject.Name != "":
		r.sent++
		return r.sink.PodEvents.Send(o.event())
	case o.kind != "" && o.kind != "Pod" || o.status.Phase == "" && len(o.status.Containers) == 0:
		return nil
	case o.metadata.Name == "":
		return j.At(errors.New("the pod has no name"))
	}
	r.sent++
	return r.sink.Pods.Send(o.pod())
}
