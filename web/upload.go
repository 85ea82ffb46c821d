package web

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/formats"
	"shipgrade/views"
)

// Limits on one upload.
const (
	MaxUpload      = 1 << 30
	maxUploadParts = 5000
	maxFieldBytes  = 4096
)

func (s *Server) uploadPage(c echo.Context) error {
	return s.showUpload(c, http.StatusOK, views.Form{Values: c.QueryParams()})
}

func (s *Server) showUpload(c echo.Context, status int, form views.Form) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	kinds := each(formats.Kinds(), func(k formats.Kind) views.FileKind { return views.FileKind{Name: k.Name, Feeds: k.Feeds} })
	return render(c, status, views.UploadPage(views.Upload{Form: form, Services: services, Kinds: kinds}))
}

func (s *Server) upload(c echo.Context) error {
	dir, err := os.MkdirTemp(s.options.UploadDir, "upload-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	in := uploaded{dir: dir, values: url.Values{}, files: map[string][]collect.Input{}}
	report, err := s.gradeUpload(c, &in)
	form := views.Form{Values: in.values}
	if status, ok := refused(&form, err); ok {
		return s.showUpload(c, status, form)
	} else if err != nil {
		return err
	}
	return seeOther(c, views.ReportURL(c.Request().Context(), report.ID))
}

func (s *Server) gradeUpload(c echo.Context, in *uploaded) (*grader.Report, error) {
	if err := in.receive(c.Request()); err != nil {
		return nil, err
	}
	var labels grader.Labels
	if err := fields.DecodeValues(in.values, &labels); err != nil {
		return nil, err
	}
	ctx, by := asked(c)
	return s.app.Upload(ctx, by, labels, collect.Request{Evidence: in.files["evidence"]})
}

// uploaded is a multipart form whose files were streamed into a private folder. They are stored
// there under numbers: the names that the browser sent are only ever shown.
type uploaded struct {
	dir    string
	values url.Values
	files  map[string][]collect.Input
}

func (u *uploaded) receive(r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return fields.Invalid("evidence", "send the files as multipart/form-data")
	}
	for n := range maxUploadParts {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is an upload that was cut short
			return nil
		}
		if err == nil {
			err = u.keep(part, strconv.Itoa(n))
		}
		if err != nil {
			return uploadError(err)
		}
	}
	return fields.Invalid("evidence", "at most "+grader.Plural(maxUploadParts, "file")+" can be uploaded at once; use shipgrade submit")
}

// uploadError tells the server's own failures from an upload that broke off.
func uploadError(err error) error {
	_, ours := errors.AsType[*os.PathError](err)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); ours || tooLarge {
		return err
	}
	return fields.Invalid("evidence", "the upload was cut short")
}

func (u *uploaded) keep(part *multipart.Part, stored string) error {
	if part.FileName() == "" {
		text, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
		u.values.Set(part.FormName(), strings.TrimSpace(string(text)))
		return err
	}
	file, err := os.OpenFile(filepath.Join(u.dir, stored), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, part)
	u.files[part.FormName()] = append(u.files[part.FormName()], collect.Input{FS: os.DirFS(u.dir), Path: stored, Name: part.FileName()})
	return errors.Join(err, file.Close())
}
