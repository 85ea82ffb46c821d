package main

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/web/api"
)

// readConfig returns the defaults for no path. Its errors name the file.
func readConfig(path string) (config grader.Config, err error) {
	if path == "" {
		return config, nil
	}
	text, err := configText(path)
	if err == nil {
		config, err = grader.ParseConfig(text)
	}
	if err != nil {
		return config, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	return config, nil
}

func configText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, api.MaxBody+1))
	if len(text) > api.MaxBody {
		return nil, fmt.Errorf("a test config may be at most %s", humanize.IBytes(api.MaxBody))
	}
	return text, err
}
