package har

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	harHead = `{"log":{"version":"1.2","creator":{"name":"shipgrade","version":"1"},"entries":[`
	harTail = "\n]}}\n"
)

// harFile is a HAR with one entry a line, to which an entry is added by writing over the tail.
//
// A kill can cut a write at any page, and no order of writes to one file keeps JSON valid. So a
// killable file has a hidden shadow: an entry goes to the shadow, the two swap names, and then it goes
// to the other.
type harFile struct {
	path            string
	visible, shadow *os.File
	// hidden holds the shadow's name, and a free one beside it.
	hidden [2]string
	// end is where the tail starts.
	end     int64
	entries int
}

func createHARFile(path string, exclusive, killable bool) (*harFile, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	} else if err == nil && (!exclusive || isEmptyHAR(path, info.Size())) {
		// A new file, since the old one's mode may let others read.
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	shown, err := createPrivate(path)
	if err != nil {
		return nil, err
	}
	beside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	f := &harFile{path: path, visible: shown, hidden: [2]string{beside + ".a.tmp", beside + ".b.tmp"}, end: int64(len(harHead))}
	f.dropShadow() // of a process that was killed
	if _, err := shown.WriteString(harHead + harTail); err != nil {
		return nil, errors.Join(err, f.close())
	}
	// A file system without hard links gets no shadow.
	if killable && (f.makeShadow() != nil || f.swap() != nil) {
		f.dropShadow()
	}
	return f, nil
}

// isEmptyHAR knows a file that is no loss: one from mktemp, or from a recorder that no call reached.
func isEmptyHAR(path string, size int64) bool {
	if size != int64(len(harHead+harTail)) {
		return size == 0
	}
	text, err := os.ReadFile(path)
	return err == nil && string(text) == harHead+harTail
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

func (f *harFile) content() io.Reader {
	return io.NewSectionReader(f.visible, 0, f.end+int64(len(harTail)))
}

func (f *harFile) makeShadow() (err error) {
	if f.shadow, err = createPrivate(f.hidden[0]); err == nil {
		_, err = io.Copy(f.shadow, f.content())
	}
	return err
}

func (f *harFile) dropShadow() {
	if f.shadow != nil {
		f.shadow.Close()
	}
	f.shadow = nil
	os.Remove(f.hidden[0])
	os.Remove(f.hidden[1])
}

func (f *harFile) swap() error {
	if err := os.Link(f.path, f.hidden[1]); err != nil {
		return err
	}
	if err := os.Rename(f.hidden[0], f.path); err != nil {
		return err
	}
	f.visible, f.shadow, f.hidden = f.shadow, f.visible, [2]string{f.hidden[1], f.hidden[0]}
	return nil
}

// append leaves the file as it was if it fails, as on a full disk.
func (f *harFile) append(entries ...[]byte) error {
	separator := ",\n"
	if f.entries == 0 {
		separator = "\n"
	}
	text := bytes.Join([][]byte{[]byte(separator), bytes.Join(entries, []byte(",\n")), []byte(harTail)}, nil)
	if f.shadow == nil {
		if err := f.writeTo(f.visible, text); err != nil {
			return err
		}
	} else if err := f.writeTwice(text); err != nil {
		return err
	}
	f.end, f.entries = f.end+int64(len(text)-len(harTail)), f.entries+len(entries)
	return nil
}

func (f *harFile) writeTwice(text []byte) error {
	if err := f.writeTo(f.shadow, text); err != nil {
		return err
	}
	if err := f.swap(); err != nil {
		f.dropShadow()
		return err
	}
	if f.writeTo(f.shadow, text) != nil {
		f.dropShadow() // the entry is in the file, which now has the shadow's room too
	}
	return nil
}

func (f *harFile) writeTo(file *os.File, text []byte) error {
	_, err := file.WriteAt(text, f.end)
	if err != nil && !errors.Is(err, fs.ErrClosed) {
		_, mendErr := file.WriteAt([]byte(harTail), f.end)
		return errors.Join(err, mendErr, file.Truncate(f.end+int64(len(harTail))))
	}
	return err
}

// rewrite passes each line through change, which must keep it valid, and replaces the file at once.
func (f *harFile) rewrite(change func([]byte) []byte) error {
	if changed, err := changeLines(io.Discard, f.content(), change); !changed || err != nil {
		return err
	}
	next, err := createPrivate(f.hidden[1])
	if err != nil {
		return err
	}
	_, err = changeLines(next, f.content(), change)
	size, seekErr := next.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, seekErr); err == nil {
		err = os.Rename(f.hidden[1], f.path)
	}
	if err != nil {
		return errors.Join(err, next.Close(), os.Remove(f.hidden[1]))
	}
	f.visible.Close()
	f.visible, f.end = next, size-int64(len(harTail))
	if f.shadow != nil {
		f.dropShadow()
		if f.makeShadow() != nil {
			f.dropShadow()
		}
	}
	return nil
}

func changeLines(to io.Writer, from io.Reader, change func([]byte) []byte) (changed bool, err error) {
	in, out := bufio.NewReader(from), bufio.NewWriter(to)
	for {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // the tail ends with a line break
			return changed, out.Flush()
		} else if err != nil {
			return false, err
		}
		next := change(line)
		changed = changed || !bytes.Equal(line, next)
		if _, err := out.Write(next); err != nil {
			return false, err
		}
	}
}

func (f *harFile) close() error {
	f.dropShadow()
	return errors.Join(f.visible.Sync(), f.visible.Close())
}
