package progress

import (
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"shipgrade/grader/collect"
	"shipgrade/grader/testkit"
)

func TestOnlyALongReadDrawsTheBarAndItIsClearedAfterwards(t *testing.T) {
	var out strings.Builder
	now := time.Unix(0, 0)
	bar := &Bar{out: &out, now: func() time.Time { return now }, due: now.Add(firstDrawDelay)}
	inputs := []collect.Input{{FS: fstest.MapFS{"big.har": {Data: make([]byte, 4000)}}, Path: "big.har"}}
	bar.Watch(inputs)
	file, err := inputs[0].FS.Open("big.har")
	testkit.Must(t, err)
	readQuarter := func() {
		_, err := io.ReadFull(file, make([]byte, 1000))
		testkit.Must(t, err)
	}

	readQuarter()
	bar.Clear()
	testkit.Same(t, "after a short read", out.String(), "")
	now = now.Add(firstDrawDelay)
	readQuarter()
	readQuarter() // too soon to draw again
	bar.Clear()
	testkit.Same(t, "after a long one", out.String(), "\r\x1b[K[############............] 2.0 kB of 4.0 kB  \"big.har\"\r\x1b[K")
}

func TestThereIsNoBarOffATerminal(t *testing.T) {
	if NewBar(&strings.Builder{}) != nil {
		t.Error("a bar would be drawn into a log")
	}
}
