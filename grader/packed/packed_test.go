package packed

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

func TestEachTextReadsBackInAnyOrder(t *testing.T) {
	small, err := Small()
	testkit.Must(t, err)
	for _, codec := range []Codec{small, Quick()} {
		list, texts, plain := NewTexts(codec, 1<<10, 7), map[Extent]string{}, 0
		for i := range 1000 {
			text := strings.Repeat(strconv.Itoa(1000+i), i%300)
			if i%100 == 0 {
				text = strings.Repeat("too large for the cache"+strconv.Itoa(i), 500)
			}
			texts[list.Put([]byte(text))], plain = text, plain+len(text)
		}
		for at, text := range texts {
			if got := list.Get(at); got != text {
				t.Fatalf("the text at %v is %.20q, want %.20q", at, got, text)
			}
		}
		if list.Size() > plain/10 {
			t.Errorf("%d bytes take %d", plain, list.Size())
		}
	}
}

func TestACallReadsBackWithEveryFieldAndSharesNothing(t *testing.T) {
	calls := []*evidence.Exchange{
		{Method: "GET", URL: &url.URL{}},
		{
			ID: "7", Method: "PUT", URL: &url.URL{Scheme: "https", Host: "shop.test", Path: "/a/b", RawPath: "/a%2Fb", RawQuery: "c=d"},
			Start: time.Date(1969, 3, 1, 2, 3, 4, 5, time.UTC), Millis: 0.25, Status: 201, Untimed: true, KeepsCookies: true,
			Request:  evidence.Message{Header: http.Header{"A": {"1", ""}, "B": {}, "C": {"\xff", "3", "4"}}, Body: []byte("\x00sent"), BodyKnown: true},
			Response: evidence.Message{Header: http.Header{"D": {"5"}}, Body: []byte(strings.Repeat("long", 5000)), BodyKnown: true},
		},
		{Method: "GET", URL: &url.URL{Path: "/", Fragment: "top", ForceQuery: true}},
		{Method: "GET", URL: &url.URL{Path: "/"}, RecordedID: "6", Reused: true, Replay: evidence.Replay{Pass: 2, Of: 3}, Fault: &evidence.Fault{Name: "reset"}},
	}
	var list Exchanges
	for _, e := range calls {
		list.Add(e)
	}
	for range 2 {
		got := slices.Collect(list.All())
		if diff := cmp.Diff(calls, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("(-want +got):\n%.2000s", diff)
		}
		got[1].Request.Header["A"][0], got[1].Response.Body[0], got[2].URL.Fragment, got[3].RecordedID = "changed", 'X', "", ""
	}
	testkit.Same(t, "calls that are kept unpacked in part", slices.Sorted(maps.Keys(list.rare)), []int{2, 3})
	request := list.Request(1)
	request.Request.Header.Add("A", "more")
	request.Request.Header.Add("B", "more")
	testkit.Same(t, "the header beside one that grew", request.Request.Header["C"], calls[1].Request.Header["C"])
	testkit.Same(t, "the answer of a request alone", request.Response, evidence.Message{})
}
