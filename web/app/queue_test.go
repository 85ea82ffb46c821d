package app

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAQueueRefusesPastItsLengthAndItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, waited := NewQueue("tests", 1, 1), make(chan error, 1)
		wait := func() {
			_, err := q.Enter(t.Context())
			waited <- err
		}
		leave, err := q.Enter(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		go wait()
		synctest.Wait()
		if _, err := q.Enter(t.Context()); !errors.Is(err, ErrBusy) || time.Since(start) > 0 {
			t.Errorf("past the length: %v after %v", err, time.Since(start))
		}
		if err := <-waited; !errors.Is(err, ErrBusy) || time.Since(start) != maxWait {
			t.Errorf("past the wait: %v after %v", err, time.Since(start))
		}
		go wait()
		synctest.Wait()
		leave()
		leave()
		if err := <-waited; err != nil || q.Full() {
			t.Errorf("after the first left: %v, full: %v", err, q.Full())
		}
	})
}
