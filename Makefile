VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
GOVULNCHECK_VERSION := v1.10.0
FUZZTIME ?= 3m
AXE_VERSION := 4.14.1
AXE_SHA256 := 29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c
AXE := bin/axe-$(AXE_VERSION).min.js
BUILD := go build -trimpath -ldflags "-s -w -X main.tagged=$(VERSION)"
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST := bin/dist

export CGO_ENABLED := 0

.PHONY: build dist demo run test test-race test-postgres test-collisions test-browser pictures test-hosting test-packages lint generate check-generated bench fuzz vulncheck

build:
	$(BUILD) -o bin/shipgrade ./cmd/shipgrade

# Needs tar, and zip for Windows.
dist:
	mkdir -p "$(DIST)"
	rm -rf "$(DIST)"/shipgrade_* "$(DIST)/SHA256SUMS"
	set -e; for platform in $(PLATFORMS); do \
	  os=$${platform%/*}; arch=$${platform#*/}; name=shipgrade_$(subst /,-,$(VERSION))_$${os}_$$arch; \
	  mkdir "$(DIST)/$$name"; \
	  GOOS=$$os GOARCH=$$arch $(BUILD) -o "$(DIST)/$$name/" ./cmd/shipgrade; \
	  cp -R README.md docs "$(DIST)/$$name"; \
	  (cd "$(DIST)"; if [ $$os = windows ]; then zip -qr $$name.zip $$name; else tar -czf $$name.tar.gz $$name; fi; rm -r $$name); \
	done
	cd "$(DIST)" && $(SHA256) shipgrade_* > SHA256SUMS

demo: build
	bin/shipgrade demo

run: build
	bin/shipgrade serve --db shipgrade.db

test:
	go test ./...

# The long tests that make one call at a time. Each runs once on each engine.
SWEEPS := ^Fuzz|^TestEveryRoute|^TestEverySlot|^TestAllThatShowsABuild
# The long tests that have no more to show under the race detector.
NOT_RACED := $(SWEEPS)|^TestADatabaseOfEveryReleasedFormat|^TestEveryPageAnd|^TestInputPastALimit|^TestEachRecipe|^TestACutFile|^TestTheDemo
# The longest packages, which are named first so that neither is left to run alone.
LONGEST := ./cmd/internal/e2e ./web/e2e

# Needs a C compiler. SQLite's translated C is not watched, which makes the run much faster. A package that uses
# generics must stay watched: its unwatched copy of sync.Map would be linked for all, and show false races.
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -gcflags='modernc.org/sqlite/lib=-race=false' -timeout 30m -skip '$(NOT_RACED)' $(LONGEST) ./...

# Needs PostgreSQL's programs; a throwaway cluster is started on loopback.
test-postgres:
	.ci/with-postgres go test -count 1 -timeout 20m -skip '$(SWEEPS)' $(LONGEST) ./db/... ./web/... ./cmd/...

# Needs the same. Every update fails at its first commit, as if it had met another.
test-collisions:
	TEST_POSTGRES_COLLIDE=1 .ci/with-postgres go test -count 1 -timeout 20m ./web/e2e

# Needs Chromium on PATH, and npm the first time.
test-browser: $(AXE)
	AXE_CORE="$(CURDIR)/$(AXE)" go test -tags browser -run '^TestBrowser' -count 1 -timeout 20m ./cmd/internal/e2e

pictures: $(AXE)
	AXE_CORE="$(CURDIR)/$(AXE)" go test -tags browser -run '^TestBrowserFollowsTheGuide' -count 1 ./cmd/internal/e2e -new-pictures

# Needs nginx. It and an OpenID Connect provider are started on loopback.
test-hosting:
	go test -tags hosting -run '^TestHosting' -count 1 ./cmd/internal/e2e

# Needs git and tar. The clone is of the last commit.
test-packages:
	go test -tags packages -run '^TestPackage' -count 1 -timeout 20m ./cmd/internal/e2e

# npm only downloads the archive; nothing in it runs outside the browser. The checksum is that of axe.min.js.
$(AXE):
	mkdir -p bin
	cd bin && npm pack --silent --ignore-scripts axe-core@$(AXE_VERSION)
	tar -xzOf bin/axe-core-$(AXE_VERSION).tgz package/axe.min.js > $@.part
	rm bin/axe-core-$(AXE_VERSION).tgz
	echo "$(AXE_SHA256)  $@.part" | $(SHA256) -c -
	mv $@.part $@

# Go fuzzes one target at a time. This stops at the first failure, whose input is left in the package's testdata/fuzz.
fuzz:
	go test -run '^TestEverySlot' -count 1 -timeout 1h ./web/e2e -sweep
	set -e; packages=$$(go list ./...); for package in $$packages; do \
	  listed=$$(go test -list '^Fuzz' $$package); \
	  for target in $$listed; do case $$target in Fuzz*) \
	    echo "$$package $$target"; \
	    go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s $$package;; \
	  esac; done; \
	done

# Needs the Go vulnerability database, which it reads over the network.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...
	go vet -tags browser,hosting,packages ./...

# The linter is built apart, so that its dependencies stay out of go.mod.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

generate:
	go tool templ generate

check-generated:
	go tool templ generate -check

# Every run draws a new seed, unless BENCH_SEED is set. BENCH picks benchmarks by name. The histories
# take about 8 GB of TMPDIR.
BENCH ?= .
bench:
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	BENCH_DIR=$${BENCH_DIR:-$$dir} BENCH_SEED=$${BENCH_SEED:-$$(date +%s)} go test -run '^$$' -bench '$(BENCH)' -benchtime 3x -timeout 2h -p 1 ./...
