package wording

import "strings"

// A finding's detail opens with its reason. A blank line sets off whatever follows, such as a trace.

const (
	// maxReasonLines bounds the reason of a detail that has no blank line.
	maxReasonLines = 14
	// maxJoinedReasonBytes leaves room in a detail for a trace.
	maxJoinedReasonBytes = 900
	moreReasons          = "\nIt failed in other ways too."
)

// SplitDetail returns a detail's reason and the rest.
func SplitDetail(detail string) (reason, rest string) {
	end, lines := 0, 0
	for line := range strings.Lines(detail) {
		if line == "\n" || lines == maxReasonLines {
			break
		}
		end, lines = end+len(line), lines+1
	}
	return strings.TrimSuffix(detail[:end], "\n"), strings.TrimPrefix(detail[end:], "\n")
}

// AfterReason puts a paragraph between a detail's reason and the rest, where no cut will take it.
func AfterReason(detail, paragraph string) string {
	reason, rest := SplitDetail(detail)
	return strings.TrimSpace(reason + "\n\n" + paragraph + "\n\n" + rest)
}

// JoinReasons adds the reason of another failure of the same test to a detail, unless it has that one.
func JoinReasons(detail, other string) string {
	reason, rest := SplitDetail(detail)
	added, _ := SplitDetail(other)
	switch {
	case detail == "":
		return other
	case strings.Contains(detail+"\n", added+"\n") || strings.Contains(detail, moreReasons):
		return detail
	case len(reason) > maxJoinedReasonBytes || strings.Count(reason, "\n") >= maxReasonLines-2:
		reason += moreReasons
	default:
		reason += "\nAlso: " + added
	}
	return strings.TrimSpace(reason + "\n\n" + rest)
}
