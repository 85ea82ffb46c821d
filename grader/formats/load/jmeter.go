package load

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

const jmeterTool = "JMeter"

// jmeterSample holds the values of a CSV row or an XML element. Any of them may not have been saved.
type jmeterSample struct {
	label, elapsed, code, message, success, failure, count string
}

// jmeterResult is a sample with the message that tells whether it is a transaction.
type jmeterResult struct {
	evidence.LoadSample
	message string
}

func (j *jmeterSample) result() (jmeterResult, error) {
	s := jmeterResult{evidence.LoadSample{Label: j.label, Millis: -1, Answered: !strings.HasPrefix(j.code, "Non HTTP response code")}, j.message}
	if j.count != "" && j.count != "1" {
		return s, errors.New("the sample stands for several, so its time is a sum; save results with a mode other than Statistical")
	}
	if j.elapsed != "" {
		millis, err := strconv.ParseFloat(j.elapsed, 64)
		if inRange := millis >= 0 && millis <= evidence.MaxMillis; err != nil || !inRange {
			return s, errSampleTime
		}
		s.Millis = millis
	}
	if status, err := strconv.ParseUint(j.code, 10, 16); err == nil {
		s.Status = int(status)
	}
	good := strings.EqualFold(j.success, "true")
	switch {
	case good, strings.EqualFold(j.success, "false"):
	case j.success != "":
		return s, errors.New("a sample's success must be true or false")
	case j.code == "":
		return s, errors.New("the sample has neither a success nor a response code")
	default:
		good = s.Status >= http.StatusOK && s.Status < http.StatusBadRequest
	}
	s.Verdict = evidence.Good
	if !good {
		s.Verdict, s.Detail = evidence.Bad, cmp.Or(j.failure, j.message)
	}
	return s, nil
}

// IsJMeterXML recognizes JMeter's results in XML.
func IsJMeterXML(head *scan.Head) bool { return head.XMLRoot == "testResults" }

func isJMeterSample(element string) bool { return element == "sample" || element == "httpSample" }

// ReadJMeterXML sends each top-level sample.
func ReadJMeterXML(f *scan.Source, sink *evidence.Sink) error {
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: jmeterTool, Layout: "XML"}); err != nil {
		return err
	}
	out := newJMeterSender(sink)
	if err := f.EachElement(func(tokens *scan.XML, e xml.StartElement) error { return readJMeterElement(tokens, e, out) }); err != nil {
		return err
	}
	return out.finish()
}

// readJMeterElement takes the root and its children. What is nested deeper belongs to a sample.
func readJMeterElement(tokens *scan.XML, e xml.StartElement, out *jmeterSender) error {
	switch name := e.Name.Local; {
	case len(tokens.Open) == 1 && IsJMeterXML(&scan.Head{XMLRoot: name}):
		return nil
	case len(tokens.Open) == 1 || !isJMeterSample(name):
		return tokens.At(fmt.Errorf("<%s> is not a JMeter sample", wording.Clip(name, 100)))
	}
	values := jmeterSample{
		label: scan.Attr(e, "lb"), elapsed: scan.Attr(e, "t"), code: scan.Attr(e, "rc"),
		message: scan.Attr(e, "rm"), success: scan.Attr(e, "s"), count: scan.Attr(e, "sc"),
	}
	sample, err := values.result()
	if err != nil {
		return tokens.At(err)
	}
	failure, isParent, err := readJMeterChildren(tokens)
	if err != nil {
		return err
	}
	if sample.Verdict == evidence.Bad {
		sample.Detail = cmp.Or(failure, sample.Detail)
	}
	return out.send(sample, isParent)
}

// readJMeterChildren reads to the end of the sample that has just started. It returns the first
// failure message, and whether there are sub-samples.
func readJMeterChildren(tokens *scan.XML) (message string, isParent bool, err error) {
	err = tokens.Within(func(token xml.Token) error {
		if child, ok := token.(xml.StartElement); ok && isJMeterSample(child.Name.Local) {
			isParent = true
		}
		if text, ok := token.(xml.CharData); ok && message == "" && tokens.Open[len(tokens.Open)-1].Local == "failureMessage" {
			message = strings.TrimSpace(string(text))
		}
		return nil
	})
	return message, isParent, err
}
