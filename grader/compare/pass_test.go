package compare

import (
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

func passOver(t *testing.T, recorded string) (c *Comparison, passes func(live string) bool) {
	c, err := New(&config.Collection{})
	testkit.Must(t, err)
	c.Recording.Add(comparetest.Exchange(comparetest.RecordedStart(), "GET /a => 200 "+recorded), "GET /a")
	return c, func(live string) bool {
		p := c.NewPass()
		p.Add(0, comparetest.Exchange(comparetest.RecordedStart().Add(9*time.Second), "GET /a => 200 "+live))
		return slices.Collect(p.Results())[0].Differences == nil
	}
}

func TestAPlaceholderEqualsAnyValueButNotTheLackOfOne(t *testing.T) {
	_, passes := passOver(t, `{"t":"{{secret:T}}","link":"/in?t={{secret:T}}&as=ada"}`)
	for live, want := range map[string]bool{
		`{"t":"x.y","link":"/in?t=x.y&as=ada"}`: true, `{"t":7,"link":"/in?t=7&as=ada"}`: true,
		`{"t":"","link":"/in?t=x&as=ada"}`: false, `{"t":null,"link":"/in?t=x&as=ada"}`: false, `{"t":"x","link":"/in?t=x&as=bob"}`: false,
	} {
		testkit.Same(t, live, passes(live), want)
	}
}

func TestNothingOfAPassIsKept(t *testing.T) {
	c, passes := passOver(t, `{"a":1}`)
	for i := range 100 {
		padding := strings.Repeat(" ", 1<<16+i)
		if !passes(`{"a":1}`+padding) || passes(`{"a":2}`+padding) {
			t.Fatalf("pass %d was judged by another's body", i)
		}
	}
	if size := c.Recording.Size(); size != len(`{"a":1}`) {
		t.Errorf("%d bytes are left", size)
	}
}

func TestPassesUnderWayAtOnceTakeTheirCallsInAnyOrderAndEachOnce(t *testing.T) {
	c, err := New(&config.Collection{})
	testkit.Must(t, err)
	call := func(second int, line string) *evidence.Exchange {
		return comparetest.Exchange(comparetest.RecordedStart().Add(time.Duration(second)*time.Second), line)
	}
	c.Recording.Add(call(1, `GET /orders/5 => 200 {"id":5}`), "GET /orders/{id}")
	c.Recording.Add(call(0, `POST /orders => 201 {"id":5}`), "POST /orders")
	good, bad := c.NewPass(), c.NewPass()
	added := []bool{
		good.Add(0, call(11, `GET /orders/7 => 200 {"id":7}`)), bad.Add(1, call(20, `POST /orders => 201 {"id":8}`)),
		good.Add(1, call(10, `POST /orders => 201 {"id":7}`)), bad.Add(0, call(21, `GET /orders/8 => 200 {"id":7}`)),
		good.Add(1, call(12, `POST /orders => 201 {"id":9}`)), good.Add(2, call(13, `GET /a => 200`)),
	}
	testkit.Same(t, "added", added, []bool{true, true, true, true, false, false})
	failed := func(p *Pass) (numbers []int) {
		for result := range p.Results() {
			if result.Differences != nil {
				numbers = append(numbers, result.Recorded)
			}
		}
		return numbers
	}
	testkit.Same(t, "failed in the good pass", failed(good), nil)
	testkit.Same(t, "failed in the bad pass", failed(bad), []int{0})
}
