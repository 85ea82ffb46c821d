package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

// maxNotices is far below what a report may hold, and already more than anyone reads.
const maxNotices = 100

// Notices gathers what a report's reader should know about its evidence.
type Notices struct {
	// Those about all the files come first and are never dropped.
	overall []string
	single  []notice
	dropped int
}

// notice is a sentence and the files that it is true of. A folder may hold thousands alike.
type notice struct {
	files    NameList
	sentence string
}

// Add takes a notice about the evidence as a whole.
func (n *Notices) Add(sentence string) { n.overall = append(n.overall, sentence) }

// AddFor takes notices about one file.
func (n *Notices) AddFor(name string, sentences ...string) {
	for _, sentence := range sentences {
		switch i := slices.IndexFunc(n.single, func(known notice) bool { return known.sentence == sentence }); {
		case i >= 0:
			n.single[i].files.Add(name)
		case len(n.single) < maxNotices:
			n.single = append(n.single, notice{NewNameList(name), sentence})
		default:
			n.dropped++
		}
	}
}

// AddAbout takes one notice about any number of files. Its format is given their count and their names.
func (n *Notices) AddAbout(files NameList, format string) {
	if files.Count > 0 {
		n.Add(fmt.Sprintf(format, wording.Plural(files.Count, "file"), files))
	}
}

// List returns the sentences, each about single files after their names.
func (n *Notices) List() []string {
	list := slices.Clone(n.overall)
	for _, one := range n.single {
		list = append(list, one.files.String()+": "+one.sentence)
	}
	if n.dropped > 0 {
		list = append(list, fmt.Sprintf("Left out: %s about single files.", wording.Plural(n.dropped, "more notice")))
	}
	return list
}

// NameList counts names, as of files, and remembers the first few.
type NameList struct {
	Count int
	first []string
}

// NewNameList lists some names.
func NewNameList(names ...string) (list NameList) {
	for _, name := range names {
		list.Add(name)
	}
	return list
}

// SourceNames words the names of sources as a NameList does.
func SourceNames(sources []grader.Source) string {
	var list NameList
	for _, s := range sources {
		list.Add(s.Name)
	}
	return list.String()
}

// Add counts a name.
func (l *NameList) Add(name string) {
	const shown = 5
	l.Count++
	if l.Count <= shown {
		l.first = append(l.first, name)
	}
}

func (l NameList) String() string {
	if more := l.Count - len(l.first); more > 0 {
		return wording.List(append(slices.Clone(l.first), wording.Commas(int64(more))+" more"))
	}
	return wording.List(l.first)
}

type fileError struct {
	name string
	err  error
}

// InFile names the file or files that an error is about, unless it is nil. The message is safe to print.
func InFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return &fileError{name, err}
}

func (e *fileError) Unwrap() error { return e.err }

func (e *fileError) Error() string {
	message := e.err.Error()
	// The path within the FS means nothing to the user, and on a server is not theirs to see.
	if failure, ok := errors.AsType[*fs.PathError](e.err); ok {
		message = strings.Replace(message, failure.Error(), failure.Err.Error(), 1)
	}
	return fmt.Sprintf("%s: %s", Printable(e.name), Printable(message))
}

// Printable masks and bounds a text, and puts it on one line.
func Printable(text string) string {
	const maxBytes = 4000
	return wording.Clip(mask.Text(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)), maxBytes)
}
