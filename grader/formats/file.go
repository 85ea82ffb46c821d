package formats

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/traffic"
)

// MaxFileBytes is the most that one file may hold, before or after decompression.
const MaxFileBytes = scan.MaxFileBytes

// Opener gives a file's bytes from the start, each time it is called.
type Opener = scan.Opener

// File is a file of a known kind.
type File struct {
	source *scan.Source
	format *format
}

// Kind is the name of the file's kind.
func (f *File) Kind() string { return f.format.Name }

// InFolder lets a HAR read the bodies that it keeps in files of the folder that it lies in.
func (f *File) InFolder(folder fs.FS) {
	if f.source.Folder == nil {
		f.source.Folder = folder
	}
}

// Read sends the file's facts to sink. After an error, what was sent must not be used.
func (f *File) Read(sink *evidence.Sink) error { return f.format.read(f.source, sink) }

// Digest identifies a file's text, however it was compressed or marked.
type Digest [sha256.Size]byte

// Digest reads the whole file for its digest.
func (f *File) Digest() (Digest, error) {
	hash := sha256.New()
	err := f.source.WithText(func(t *scan.Text) error {
		_, err := io.Copy(hash, t)
		return err
	})
	return Digest(hash.Sum(nil)), err
}

// ReadWhole returns the text of a file that cannot be streamed, decompressed and decoded.
func ReadWhole(open Opener, limit int64) ([]byte, error) {
	return scan.NewSource(open).ReadAll(limit)
}

// EachLine calls take with every line of a text file, without its ending.
func EachLine(open Opener, take func(string) error) error {
	return scan.NewSource(open).EachLine(func(l scan.Line) error {
		if strings.IndexByte(l.Text, 0) >= 0 {
			return errors.New("it is not text: it holds a NUL byte")
		}
		return take(l.Text)
	})
}

// IsCompressed reports whether a file would be decompressed for reading.
func IsCompressed(file io.ReaderAt) bool {
	magic := make([]byte, len(traffic.ZipMagic))
	n, _ := file.ReadAt(magic, 0)
	return strings.HasPrefix(string(magic[:n]), scan.GzipMagic) || string(magic[:n]) == traffic.ZipMagic
}

// AttachedFiles lists the files in which a HAR keeps its bodies, relative to its folder.
func AttachedFiles(open Opener) map[string]bool { return traffic.AttachedFiles(open) }

// IsNamedAsBody reports whether a file beside such a HAR is a body, even if no entry names it.
func IsNamedAsBody(name string) bool { return traffic.IsNamedAsBody(name) }
