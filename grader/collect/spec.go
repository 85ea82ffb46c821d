package collect

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/formats"
	"shipgrade/grader/openapi"
	"shipgrade/grader/reference"
	"shipgrade/grader/wording"
)

// MaxSpecBytes is the most text that an OpenAPI document may hold, with the files it refers to.
const MaxSpecBytes = 64 << 20

// SpecFromBytes makes a Request's Spec of a document in memory. It can refer to no other file.
func SpecFromBytes(name string, text []byte) *Input {
	const path = "spec"
	return &Input{FS: fstest.MapFS{path: {Data: text}}, Path: path, Name: name}
}

// InspectSpec loads a document as a report would, and opens no file. Its error is safe to print.
func InspectSpec(text []byte) (reference.SpecInfo, error) {
	spec, err := (&specFiles{in: SpecFromBytes("", text)}).load(context.Background())
	if err != nil {
		return reference.SpecInfo{}, errors.New(Printable(err.Error()))
	}
	short := func(text string) string { return wording.Clip(Printable(text), 200) }
	info := reference.SpecInfo{Title: short(spec.Title), Version: short(spec.Version), OpenAPI: short(spec.OpenAPI), Operations: spec.Operations()}
	for _, notice := range spec.Notices {
		info.Notices = append(info.Notices, Printable(notice))
	}
	return info, nil
}

// loadSpec loads the request's spec, if it has one, and has its paths name the endpoints.
func (r *Reader) loadSpec() error {
	in := r.Run.Spec
	if in == nil {
		return nil
	}
	files := &specFiles{in: in}
	spec, err := files.load(r.Run.Ctx)
	if err != nil {
		return InFile(in.Name, err)
	}
	r.Notices.AddFor(in.Name, spec.Notices...)
	r.Run.OpenAPI = spec
	r.Run.OpenAPIFile = &Source{Source: grader.Source{Name: in.Name, Kind: "OpenAPI document", Bytes: files.stored}}
	r.sources = append(r.sources, r.Run.OpenAPIFile)
	templates := slices.Concat(spec.Templates, r.Run.Config.Collection.EndpointTemplates)
	*r.Run.Endpoints = Namer{Namer: endpoint.NewNamer(templates, spec.BasePaths), WithoutSpec: r.Run.Endpoints.Namer}
	return nil
}

// specFiles reads a spec's files from its input's FS, and counts their bytes before and after decoding.
type specFiles struct {
	in           *Input
	stored, text int64
}

func (s *specFiles) load(ctx context.Context) (*openapi.Spec, error) {
	return openapi.Load(s.in.Path, func(path string) ([]byte, error) { return s.read(ctx, path) })
}

func (s *specFiles) read(ctx context.Context, path string) ([]byte, error) {
	info, err := fs.Stat(s.in.FS, path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir(), path != s.in.Path && !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	}
	text, err := formats.ReadWhole(Input{FS: s.in.FS, Path: path}.opener(ctx), MaxSpecBytes)
	s.stored, s.text = s.stored+info.Size(), s.text+int64(len(text))
	if err == nil && s.text > MaxSpecBytes {
		err = errors.New("the spec's files together are larger than the limit of " + humanize.IBytes(MaxSpecBytes))
	}
	return text, err
}
