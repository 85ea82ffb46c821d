package configform

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/views/ui"
)

// A setting is one field of the config editor, bound to its place in a config. Its name is its
// JSON path, so the config's own errors find their field.
type setting struct {
	ui.Control
	unit  string
	value string
	set   func(typed string) error
}

func choiceSetting[S ~string](c ui.Control, place *S, fallback S) setting {
	return setting{Control: c, value: string(cmp.Or(*place, fallback)), set: func(typed string) error {
		*place = S(typed)
		if *place == fallback {
			*place = ""
		}
		return nil
	}}
}

func textSetting(c ui.Control, place *string) setting {
	c.Type = "text"
	return setting{Control: c, value: *place, set: func(typed string) error {
		*place = typed
		return nil
	}}
}

// checkboxSetting is a checkbox whose state store keeps.
func checkboxSetting(c ui.Control, on bool, store func(on bool)) setting {
	c.Type = "checkbox"
	return setting{Control: c, value: strconv.FormatBool(on), set: func(typed string) error {
		store(typed == "true")
		return nil
	}}
}

func switchSetting(c ui.Control, place *bool) setting {
	return checkboxSetting(c, *place, func(on bool) { *place = on })
}

func onByDefaultSetting(c ui.Control, place **bool) setting {
	return checkboxSetting(c, *place == nil || **place, func(on bool) {
		*place = nil
		if !on {
			*place = new(false)
		}
	})
}

func numberSetting(c ui.Control, unit string, limit float64, place **float64) setting {
	s := setting{Control: c, unit: unit, set: func(typed string) error {
		if typed == "" {
			*place = nil
			return nil
		}
		value, err := fields.ParseNumber(typed, unit, limit)
		if err == nil {
			*place = &value
		}
		return err
	}}
	if *place != nil {
		s.value = wording.Number(**place)
	}
	return s
}

// convertedSetting binds a number's field to a place of another type.
func convertedSetting(c ui.Control, unit string, value *float64, store func(*float64) error) setting {
	s := numberSetting(c, unit, math.MaxFloat64, &value)
	parse := s.set
	s.set = func(typed string) error {
		if err := parse(typed); err != nil {
			return err
		}
		return store(value)
	}
	return s
}

func weightSetting(c ui.Control, place *float64) setting {
	var value *float64
	if *place != 0 {
		value = new(*place)
	}
	return convertedSetting(c, "", value, func(v *float64) error {
		*place = *cmp.Or(v, new(0.0))
		return nil
	})
}

func intSetting(c ui.Control, unit string, fallback int, place **int) setting {
	var value *float64
	c.Placeholder = ui.Int(fallback)
	if *place != nil {
		value = new(float64(**place))
	}
	return convertedSetting(c, unit, value, func(v *float64) error {
		switch {
		case v == nil:
			*place = nil
		case *v != math.Trunc(*v):
			return errors.New("must be a whole number")
		default:
			*place = new(int(max(math.MinInt32, min(*v, math.MaxInt32))))
		}
		return nil
	})
}

func typedLines(typed string) (lines []string) {
	for line := range strings.Lines(typed) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func linesSetting(c ui.Control, place *[]string) setting {
	c.Type = "lines"
	return setting{Control: c, value: strings.Join(*place, "\n"), set: func(typed string) error {
		*place = typedLines(typed)
		return nil
	}}
}

func pairsSetting(c ui.Control, place *map[string]string) setting {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(*place)) {
		lines = append(lines, key+" = "+(*place)[key])
	}
	s := linesSetting(c, &lines)
	s.set = func(typed string) error {
		pairs := map[string]string{}
		for _, line := range typedLines(typed) {
			key, value, ok := strings.Cut(line, "=")
			key = strings.TrimSpace(key)
			if !ok || pairs[key] != "" {
				return errors.New("must name each host once, as host = name")
			}
			pairs[key] = strings.TrimSpace(value)
		}
		*place = nil
		if len(pairs) > 0 {
			*place = pairs
		}
		return nil
	}
	return s
}
