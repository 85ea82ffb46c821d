package bench

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

// A sampleCall is a call of sample traffic. Marks are further members of its HAR entry.
type sampleCall struct {
	method, path, body, answer, marks string
	status                            int
}

func (s *sample) item() string {
	return fmt.Sprintf(`{"sku":"SKU-%06d","name":"%s %s %s","qty":%d,"price":%.2f,"tags":[%q,%q,%q]}`,
		s.IntN(1e6), s.word(), s.word(), s.word(), 1+s.IntN(9), 1+500*s.Float64(), s.word(), s.word(), s.word())
}

func (s *sample) items(count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = s.item()
	}
	return "[" + strings.Join(items, ",") + "]"
}

// order is a document of about 1.4 KB.
func (s *sample) order(id int) string {
	return fmt.Sprintf(`{"id":%d,"status":"paid","createdAt":%q,"customer":{"id":%d,"name":"%s %s"},"items":%s}`,
		id, stamp(id), 1+s.IntN(1e6), s.word(), s.word(), s.items(12))
}

// reads returns calls that each read another document.
func (s *sample) reads(document func(id int) string) (calls []sampleCall) {
	for i := range s.size {
		calls = append(calls, sampleCall{method: "GET", path: fmt.Sprintf("/v1/%ss/%d", s.word(), i+1), status: 200, answer: document(i + 1)})
	}
	return calls
}

// orders returns calls of which one in five is a write.
func (s *sample) orders() []sampleCall {
	calls := s.reads(s.order)
	for i := range calls {
		if c := &calls[i]; s.IntN(5) == 0 {
			c.method, c.path, c.status, c.body = "POST", "/v1/"+s.word()+"s", 201, `{"items":`+s.items(3)+`}`
		}
	}
	return calls
}

// spoil gives some orders a status that neither the spec nor a recording has.
func (s *sample) spoil(calls []sampleCall) []sampleCall {
	for i := range calls {
		if s.fault() {
			calls[i].answer = strings.Replace(calls[i].answer, `"paid"`, `"lost"`, 1)
		}
	}
	return calls
}

// callSpacing is how far the clock moves before each call of a HAR.
const callSpacing = 100

// har spaces the calls so that each has ended before the next begins. $now in an answer is its call's start.
func (s *sample) har(field string, calls []sampleCall) {
	const asJSON = `{"name":"Content-Type","value":"application/json"}`
	s.file(field, field+".har", func() {
		s.printf(`{"log":{"version":"1.2","creator":{"name":"sample","version":"1"},"entries":[`)
		for i, c := range calls {
			s.clock += callSpacing
			millis := s.millis()
			c.answer = strings.Replace(c.answer, "$now", stamp(s.clock), 1)
			s.printf(`%s{"startedDateTime":%q,"time":%.2f,%s"request":{"method":%q,"url":%q,"httpVersion":"HTTP/1.1","cookies":[],"queryString":[],"headersSize":-1,"bodySize":%d,`+
				`"headers":[{"name":"Accept","value":"application/json"},{"name":"User-Agent","value":"sample/1"},{"name":"X-Request-Id","value":"%016x%016x"}`,
				pick(i > 0, ",\n", ""), stamp(s.clock), millis, c.marks, c.method, sampleOrigin+c.path, len(c.body), s.Uint64(), s.Uint64())
			s.printf("%s", pick(c.body == "", "]", ","+asJSON+`],"postData":{"mimeType":"application/json","text":`+strconv.Quote(c.body)+"}"))
			s.printf(`},"response":{"status":%d,"statusText":"","httpVersion":"HTTP/1.1","cookies":[],"headers":[%s,{"name":"Cache-Control","value":"no-store"}],`+
				`"content":{"size":%[3]d,"mimeType":"application/json","text":%[4]q},"redirectURL":"","headersSize":-1,"bodySize":%[3]d},"cache":{},"timings":{"send":0,"wait":%.2[5]f,"receive":0}}`,
				c.status, asJSON, len(c.answer), c.answer, millis)
		}
		s.printf("]}}\n")
	})
}

func harWithSpec(version string) func(*sample) {
	return func(s *sample) {
		s.har("evidence", s.spoil(s.orders()))
		s.file("spec", "openapi.yaml", func() {
			s.printf(ordersSpec, version)
			for _, word := range sampleWords {
				s.printf(ordersPaths, word)
			}
		})
	}
}

// harWithRecording has runs in which every answer differs, by the time at which it was made.
func harWithRecording(shuffled bool) func(*sample) {
	return func(s *sample) {
		calls := s.orders()
		for i := range calls {
			calls[i].answer = strings.Replace(calls[i].answer, stamp(i+1), "$now", 1)
		}
		s.har("recording", calls)
		s.clock += 1e7
		if shuffled {
			s.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
		}
		s.har("evidence", s.spoil(calls))
	}
}

func (s *sample) rrPair(i int, c *sampleCall, missed bool) string {
	return fmt.Sprintf(`{"msgType":"rrpair","ts":%q,"duration":%.0f,"direction":"OUT","l7protocol":"http","tags":{"match":%q},"http":{"req":{"method":%q,"url":%[5]q,"uri":%[5]q,"host":"stock.test"},`+
		`"res":{"statusCode":%d,"headers":{"Content-Type":["application/json"]},"bodyBase64":%q}}}`,
		stamp(i), s.millis(), pick(missed, "MISS", "HIT"), c.method, c.path, c.status, base64.StdEncoding.EncodeToString([]byte(c.answer)))
}

func (s *sample) rrPairLines() {
	calls := s.reads(s.order)
	s.lines("evidence", "rrpairs.json", func(i int) { s.printf("%s", s.rrPair(i, &calls[i], s.fault())) })
}

// rrPairFiles has a file for each call.
func (s *sample) rrPairFiles() {
	const block = "### %s ###\n```\n%s\n```\n\n"
	for i, c := range s.reads(s.order) {
		s.file("evidence", fmt.Sprintf("call-%d.md", i), func() {
			missed := s.fault()
			s.printf(block+"```\n```\n\n", "REQUEST", "GET http://stock.test"+c.path+" HTTP/1.1\nAccept: application/json")
			s.printf(block+"```\n%s\n```\n\n", "RESPONSE", "HTTP/1.1 200 OK\nContent-Type: application/json", c.answer)
			s.printf(block, "METADATA", "direction: OUT\nts: "+stamp(i)+"\nduration: 7ms\ntags: match="+pick(missed, "MISS", "HIT"))
			s.printf(block, "INTERNAL - DO NOT MODIFY", "json: "+s.rrPair(i, &c, missed))
		})
	}
}

const ordersSpec = `openapi: %s
info: {title: Shop, version: "1"}
components:
  schemas:
    Count: {type: integer, minimum: 1}
    Items:
      type: array
      minItems: 1
      items:
        type: object
        required: [sku, name, qty, price, tags]
        properties:
          sku: {type: string, pattern: "^SKU-[0-9]{6}$"}
          name: {type: string}
          qty: {$ref: "#/components/schemas/Count"}
          price: {type: number, minimum: 0}
          tags: {type: array, items: {type: string}}
    Order:
      type: object
      required: [id, status, createdAt, customer, items]
      properties:
        id: {$ref: "#/components/schemas/Count"}
        status: {type: string, enum: [new, paid, shipped]}
        createdAt: {type: string, format: date-time}
        customer: {type: object, required: [id, name], properties: {id: {$ref: "#/components/schemas/Count"}, name: {type: string}}}
        items: {$ref: "#/components/schemas/Items"}
paths:
`

const ordersPaths = `  /v1/%[1]ss:
    post:
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [items], properties: {items: {$ref: "#/components/schemas/Items"}}}}}}
      responses: {"201": {description: Made, content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}}
  /v1/%[1]ss/{id}:
    get:
      parameters: [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Count"}}]
      responses: {"200": {description: Found, content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}}
`

// sampleOrigin is a loopback port on which nothing can listen.
const sampleOrigin = "http://127.0.0.1:0"
