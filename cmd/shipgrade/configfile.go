package main

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"shipgrade/grader/config"
	"shipgrade/web/api"
)

// readConfig returns the defaults for no path. Its errors name the file.
func readConfig(path string) (cfg config.Config, err error) {
	if path == "" {
		return cfg, nil
	}
	text, err := configText(path)
	if err == nil {
		cfg, err = config.Parse(text)
	}
	if err != nil {
		return cfg, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	return cfg, nil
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
