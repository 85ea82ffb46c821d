package main

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/web/api"
)

func readConfig(path string) (grader.Config, error) {
	if path == "" {
		return grader.Config{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return grader.Config{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, api.MaxBody+1))
	if err != nil {
		return grader.Config{}, err
	}
	if len(text) > api.MaxBody {
		return grader.Config{}, fmt.Errorf("a test config may be at most %s", humanize.IBytes(api.MaxBody))
	}
	return grader.ParseConfig(text)
}
