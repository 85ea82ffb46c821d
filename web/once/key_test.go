package once

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"shipgrade/grader/testkit"
)

func uploadDigest(t *testing.T, boundary, content string, split func(io.Reader) io.Reader) []byte {
	part := "--" + boundary + "\r\nContent-Disposition: form-data; name="
	body := part + `"once.KEY"` + "\r\n\r\n\r\n" + part + `"evidence"; filename="a"` + "\r\n\r\n" + content + "\r\n--" + boundary + "--\r\n"
	r := httptest.NewRequest(http.MethodPost, "/reports/new", split(strings.NewReader(body)))
	r.Header.Set("Content-Type", "multipart/form-data; boundary="+boundary)
	digest := digester(func() *http.Request { return r })
	read, err := io.ReadAll(r.Body)
	testkit.Must(t, err)
	testkit.Same(t, "what is read", string(read), body)
	return digest()
}

func FuzzAnUploadIsKnownByItsContentWhateverItsBoundaryAndPieces(f *testing.F) {
	f.Add("<testsuite/>")
	f.Add(strings.Repeat("--bound\r\n", 100))
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, "boundary") {
			t.Skip()
		}
		first := uploadDigest(t, "boundaryOne", content, iotest.OneByteReader)
		testkit.Same(t, "sent again", uploadDigest(t, "boundaryOfAnotherLength", content, iotest.HalfReader), first)
		if string(uploadDigest(t, "boundaryOne", content+"x", iotest.HalfReader)) == string(first) {
			t.Error("another file has the same digest")
		}
	})
}
