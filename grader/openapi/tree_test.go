package openapi

import (
	"strings"
	"testing"
)

func TestADocumentOfTooManyValuesIsRefusedBeforeItIsParsed(t *testing.T) {
	_, err := parse([]byte("a: [" + strings.Repeat("1,", maxMarks)))
	if err == nil || !strings.Contains(err.Error(), "limit of three million") {
		t.Errorf("got %v", err)
	}
}
