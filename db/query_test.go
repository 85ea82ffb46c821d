package db

import "testing"

func FuzzACursorLeadsToTheSamePlaceWhenWrittenAgain(f *testing.F) {
	f.Add("1792850520000_1792850520001_8f3c0001")
	f.Add("0_-1_a b")
	f.Fuzz(func(t *testing.T, text string) {
		first, ok := ParseCursor(text)
		if !ok || text == "" {
			return
		}
		again, ok := ParseCursor(first.String())
		if !ok || again.ID != first.ID || !again.CreatedAt.Equal(first.CreatedAt) || again.StartedAt.UnixMilli() != max(first.StartedAt.UnixMilli(), 0) {
			t.Errorf("%v came back as %v", first, again)
		}
	})
}
