package traffic

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"shipgrade/grader/formats/internal/scan"
)

// ZipMagic starts a zip archive.
const ZipMagic = "PK\x03\x04"

// maxZipBytes is lower than the limit on files because a zip is held in memory.
const maxZipBytes = 256 << 20

// harZipStart matches the header of a zip's first file, if that is a HAR or one of its bodies.
var harZipStart = regexp.MustCompile(`^(?s:.{20,200}?)(?:\.har|[0-9a-f]{40}\.)`)

// OpenHARZip takes a zip that holds one HAR and nothing but its bodies, as Playwright writes it.
// For any other it returns nil: with anything else in it, reading the HAR alone could pass over a failure.
func OpenHARZip(head []byte, whole io.Reader, l scan.Limits) (*scan.Source, error) {
	archive, err := openZip(whole, l)
	switch {
	case err != nil && harZipStart.Match(head):
		return nil, fmt.Errorf("the zip of a HAR cannot be read: %w", err)
	case err != nil:
		return nil, nil //nolint:nilerr // any other archive is not evidence
	}
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Ext(f.Name) == ".har" })
	if at < 0 || !holdsOnlyBodies(archive, archive.File[at]) {
		return nil, nil
	}
	folder, err := fs.Sub(archive, path.Dir(archive.File[at].Name))
	return &scan.Source{Open: archive.File[at].Open, Limits: l, Folder: folder}, err
}

func openZip(whole io.Reader, l scan.Limits) (*zip.Reader, error) {
	stored, err := scan.ReadLimited(whole, maxZipBytes)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return nil, err
	}
	room := uint64(max(l.FreeBytes, l.Ratio*int64(len(stored))))
	for _, f := range archive.File {
		if f.UncompressedSize64 > room {
			return nil, scan.LimitError(fmt.Sprintf("it expands more than the limit of %d times; unpack it first", l.Ratio))
		}
		room -= f.UncompressedSize64
	}
	return archive, nil
}

func holdsOnlyBodies(archive *zip.Reader, har *zip.File) bool {
	bodies := map[string]bool{}
	for name := range AttachedFiles(har.Open) {
		bodies[path.Join(path.Dir(har.Name), name)] = true
	}
	return !slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return f != har && !f.Mode().IsDir() && !bodies[f.Name] && !IsNamedAsBody(f.Name)
	})
}
