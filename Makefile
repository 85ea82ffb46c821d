VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)

export CGO_ENABLED := 0

.PHONY: build demo run test lint generate check-generated bench

build:
	go build -trimpath -ldflags "-s -w -X main.release=$(VERSION)" -o bin/shipgrade ./cmd/shipgrade

demo: build
	bin/shipgrade demo

run: build
	bin/shipgrade serve --db shipgrade.db

test:
	go test ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...
	go vet -tags browser ./...

# The linter is built apart, so that its dependencies stay out of go.mod.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

generate:
	go tool templ generate

check-generated:
	go tool templ generate -check

bench:
	go test -run '^$$' -bench . -benchtime 5x -p 1 ./...
