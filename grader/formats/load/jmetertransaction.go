package load

import (
	"regexp"
	"strconv"
	"unique"

	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

var jmeterTransactionMessage = regexp.MustCompile(`^Number of samples in transaction ?: (\d{1,9}), number of failing samples ?: (\d{1,9})`)

// jmeterSender passes samples on, without the transactions that only sum up other samples of the
// file. It holds transactions back, since only the whole file tells whether their samples were saved.
type jmeterSender struct {
	sink *evidence.Sink
	// plain counts the samples that are no transaction, and claimed what those of each label say they hold.
	plain        jmeterCounts
	claimed      map[string]*jmeterCounts
	transactions []jmeterTransaction
}

type jmeterCounts struct{ samples, failures int64 }

type jmeterTransaction struct {
	evidence.LoadSample
	// failedAlone is whether it failed though none of its samples did.
	failedAlone bool
}

func newJMeterSender(sink *evidence.Sink) *jmeterSender {
	return &jmeterSender{sink: sink, claimed: map[string]*jmeterCounts{}}
}

// send takes a top-level sample. A parent stands for its sub-samples, which are not sent.
func (s *jmeterSender) send(r jmeterResult, isParent bool) error {
	counts := jmeterTransactionMessage.FindStringSubmatch(r.message)
	if counts == nil {
		s.plain.samples++
		if r.Verdict == evidence.Bad {
			s.plain.failures++
		}
	}
	if counts == nil || isParent {
		return s.sink.LoadSamples.Send(r.LoadSample)
	}
	samples, _ := strconv.ParseInt(counts[1], 10, 64)
	failures, _ := strconv.ParseInt(counts[2], 10, 64)
	// Its texts share the memory of the whole row.
	r.Label, r.Detail = unique.Make(r.Label).Value(), unique.Make(r.Detail).Value()
	if s.claimed[r.Label] == nil {
		s.claimed[r.Label] = &jmeterCounts{}
	}
	s.claimed[r.Label].samples += samples
	s.claimed[r.Label].failures += failures
	s.transactions = append(s.transactions, jmeterTransaction{r.LoadSample, r.Verdict == evidence.Bad && failures == 0})
	return nil
}

// finish sends the transactions for whose samples or failures the file has too few others.
func (s *jmeterSender) finish() error {
	sums := 0
	for _, t := range s.transactions {
		if claimed := s.claimed[t.Label]; claimed.samples <= s.plain.samples && claimed.failures <= s.plain.failures && !t.failedAlone {
			sums++
			continue
		}
		if err := s.sink.LoadSamples.Send(t.LoadSample); err != nil {
			return err
		}
	}
	if sums == 0 {
		return nil
	}
	return s.sink.Notices.Send("Left out " + wording.Plural(sums, "transaction") + " whose samples count on their own.")
}
