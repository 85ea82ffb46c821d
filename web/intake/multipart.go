package intake

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/formats"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
	"shipgrade/web/once"
	"shipgrade/web/wire"
)

// Limits on one upload.
const (
	MaxUpload      = 1 << 30
	maxUploadFiles = 5000
	maxUploadTexts = 100
	maxFieldBytes  = 4096
)

// EvidenceField is the form field that carries the result files.
const EvidenceField = "evidence"

// FileFields are the fields of a form that carry files, each with the place for its files.
type FileFields map[string]*[]collect.Input

// ReceiveUpload reads a multipart form: its text into typed and into, and its files into a new
// private folder. It then waits for a turn to analyse them. Unless it fails, the caller must
// discard them, which ends the turn.
func ReceiveUpload[T any](c echo.Context, in *Intake, typed url.Values, into *T, files FileFields) (discard func(), err error) {
	dir, err := newFolder(in.dir)
	if err != nil {
		return nil, err
	}
	u := multipartForm{dir: dir.path, values: typed, files: files}
	if err = u.receive(c.Request()); err == nil {
		err = fields.DecodeQuery(typed, into)
	}
	var leave func()
	if err == nil {
		leave, err = in.enter(c.Request().Context(), u.compressed || u.fileBytes > wire.MaxBody)
	}
	if err != nil {
		dir.remove()
		return nil, err
	}
	return func() {
		leave()
		dir.remove()
	}, nil
}

// multipartForm is a multipart form whose files were streamed into a private folder. They are stored
// there under numbers: the names that the browser sent are only ever shown.
type multipartForm struct {
	dir    string
	values url.Values
	files  FileFields

	textCount, fileCount int
	fileBytes            int64
	// compressed is whether any file is, and so may hold far more than its size.
	compressed bool
}

func (u *multipartForm) receive(r *http.Request) error {
	// Package multipart reports a body that stops inside a part's headers as it does a whole one,
	// with a bare io.EOF. Never shown an EOF, it gives one for the closing boundary alone, which
	// needs the line break if the sender left that out.
	r.Body = io.NopCloser(io.MultiReader(r.Body, strings.NewReader("\r\n"), unexpectedEOF{}))
	parts, err := r.MultipartReader()
	if err != nil {
		return fields.Invalid(EvidenceField, "send the files as multipart/form-data")
	}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is an upload that was cut short
			return nil
		}
		if err == nil {
			err = u.keep(part)
		}
		if err != nil {
			return uploadError(err)
		}
	}
}

type unexpectedEOF struct{}

func (unexpectedEOF) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// uploadError tells refusals and the server's own failures from an upload that broke off.
func uploadError(err error) error {
	_, refusal := errors.AsType[fields.Errors](err)
	_, ours := errors.AsType[*os.PathError](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, tooSlow := errors.AsType[*echo.HTTPError](err)
	if refusal || ours || tooLarge || tooSlow || errors.Is(err, app.ErrBusy) {
		return err
	}
	return fields.Invalid(EvidenceField, "the upload was cut short")
}

func (u *multipartForm) keep(part *multipart.Part) error {
	switch {
	case len(part.Header.Get(echo.HeaderContentDisposition)) > maxFieldBytes:
		return fields.Invalid(EvidenceField, "the name of a file or field is longer than the limit of "+humanize.IBytes(maxFieldBytes))
	case part.FileName() == "":
		return u.keepText(part)
	}
	return u.keepFile(part)
}

func (u *multipartForm) keepText(part *multipart.Part) error {
	u.textCount++
	if u.textCount > maxUploadTexts {
		return fields.Invalid(EvidenceField, "at most "+wording.Plural(maxUploadTexts, "field")+" can go with the files")
	}
	text, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
	// A browser sends a file field in which nothing was chosen as empty text.
	if once.IsKey(part.FormName()) {
		return err
	}
	if u.files[part.FormName()] == nil {
		u.values.Set(part.FormName(), strings.TrimSpace(string(text)))
	} else if len(text) > 0 {
		return fields.Invalid(EvidenceField, "each result needs a file name")
	}
	return err
}

// keepFile refuses a file that would not be read, since the rest would be graded without it.
func (u *multipartForm) keepFile(part *multipart.Part) error {
	into := u.files[part.FormName()]
	if into == nil {
		return fields.Invalid(EvidenceField, fmt.Sprintf("files go in the fields %s, not in %.100q", wording.List(slices.Sorted(maps.Keys(u.files))), part.FormName()))
	}
	u.fileCount++
	if u.fileCount > maxUploadFiles {
		return fields.Invalid(EvidenceField, "at most "+wording.Plural(maxUploadFiles, "file")+" can be uploaded at once; use the command line")
	}
	// Each file has a folder to itself, so that a $ref in a spec can reach no other.
	const stored = "file"
	dir := filepath.Join(u.dir, strconv.Itoa(u.fileCount))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, stored), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, part)
	u.fileBytes, u.compressed = u.fileBytes+size, u.compressed || formats.IsCompressed(file)
	*into = append(*into, collect.Input{FS: os.DirFS(dir), Path: stored, Name: part.FileName()})
	return errors.Join(err, file.Close())
}
