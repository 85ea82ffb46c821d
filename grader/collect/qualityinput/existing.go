package qualityinput

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/change"
	"shipgrade/grader/collect"
	"shipgrade/grader/config"
)

// fileAndLines is a location that names a file, and may go on with a line or a range of them.
var fileAndLines = regexp.MustCompile(`^(?:file://)?((?:/?[A-Za-z]:)?[^:]+?)(?::(\d{1,9})(?:-(\d{1,9}))?(?::\d+)?)?$`)

// markExisting marks the issues that lie outside the change, if the config's scope asks for that.
func (q *builder) markExisting() error {
	run := q.reader.Run
	if run.Config.Quality.Scope != config.ScopeChanged {
		return nil
	}
	changed, err := run.LoadChange()
	if err != nil {
		return err
	}
	if changed == nil {
		q.reader.Notices.Add("The scope is changed lines, but no change was given, so every issue counts. Pass --base or --diff.")
		return nil
	}
	places := changedPlaces{checkout: run.Checkout, change: changed, byName: map[string][]string{}}
	for name := range changed.Files {
		places.byName[path.Base(name)] = append(places.byName[path.Base(name)], name)
	}
	for i := range q.sum.Issues {
		q.sum.Issues[i].Existing = places.exclude(q.sum.Issues[i].Location)
	}
	return nil
}

type changedPlaces struct {
	checkout *collect.Checkout
	change   *change.Change
	// byName holds the changed files of each name.
	byName map[string][]string
}

// exclude reports whether a location is known to lie outside the change. What cannot be placed is not.
func (p *changedPlaces) exclude(location string) bool {
	parts := fileAndLines.FindStringSubmatch(location)
	if parts == nil {
		return false
	}
	name := path.Clean(strings.ReplaceAll(p.checkout.Locate(parts[1]), `\`, "/"))
	first, _ := strconv.Atoi(parts[2]) // 0 is the whole file
	last, _ := strconv.Atoi(parts[3])
	touches := func(changed string) bool {
		if file := p.change.Files[changed]; file != nil {
			for lines := range file.Lines.Ranges() {
				if first == 0 || lines[0] <= max(first, last) && first <= lines[1] {
					return true
				}
			}
		}
		return p.change.Unlined[changed]
	}
	if p.checkout.Has(name) {
		return !touches(name)
	}
	// Only a line and an extension show that it is a file at all, and it may then be any changed file of its name.
	return first > 0 && path.Ext(name) != "" && !slices.ContainsFunc(p.byName[path.Base(name)], func(changed string) bool {
		return touches(changed) && (path.IsAbs(name) || strings.Contains(name, ":") || strings.HasPrefix(name, "../") || endsWith(name, changed) || endsWith(changed, name))
	})
}

func endsWith(whole, end string) bool { return strings.HasSuffix("/"+whole, "/"+end) }
