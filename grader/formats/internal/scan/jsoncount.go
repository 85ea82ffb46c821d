package scan

import (
	"io"

	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// maxRecordValues bounds a decoded record, in which three bytes of text can take hundreds of memory.
const maxRecordValues = 1_000_000

// valueCounter counts the values of the record that is being decoded, by the commas outside its
// strings. It looks only at a record that is long enough to hold too many.
type valueCounter struct {
	r         io.Reader
	counting  bool
	scanner   fields.JSONScanner
	uncounted []byte
	values    int
}

// start takes what was read of the record already.
func (c *valueCounter) start(buffered []byte) {
	*c = valueCounter{r: c.r, counting: true, uncounted: append(c.uncounted[:0], buffered...)}
}

func (c *valueCounter) stop() { c.counting = false }

func (c *valueCounter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if !c.counting {
		return n, err
	}
	c.uncounted = append(c.uncounted, p[:n]...)
	if c.values+len(c.uncounted) > maxRecordValues {
		for _, mark := range c.scanner.Punctuation(c.uncounted) {
			if mark == ',' {
				c.values++
			}
		}
		c.uncounted = c.uncounted[:0]
	}
	if c.values > maxRecordValues {
		return 0, LimitError("a single record holds more than the limit of " + wording.Plural(maxRecordValues, "value"))
	}
	return n, err
}
