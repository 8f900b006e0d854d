# `make demo` and `make test` set up all that they need, given Go.
export CGO_ENABLED ?= 0
# With one set of flags, builds, tests and the linter share what they compile.
# None of them keeps debugging information, and to leave it out saves time.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false

PREFIX    ?= /usr/local
SHARED    ?= ../shared
VERSION   ?= $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null || echo dev))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
ARCHES    ?= amd64 arm64
GO_BUILD   = go build -ldflags '-s -w -X sb/lib/cli.version=$(VERSION)'

GOLANGCI_LINT_VERSION = 2.12.2
GOLANGCI_LINT = .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
PYTHON_TOOLS  = .tools/python/.installed
NODE_CLIENT   = testdata/clients/node_modules/.package-lock.json
BENCHMARKS    = $(addprefix bench-,features http links logs peers scale)

.PHONY: build install dist image demo test test-race test-install test-oracle lint score-pii score-search bench $(BENCHMARKS) bench-sql bench-tpch clean

build:
	$(GO_BUILD) -o bin/ ./cmd/...
	cp scripts/schemabrain bin/

# Not every shell expands the ~ in PREFIX=~/.local.
install: BIN = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin
install:
	mkdir -p '$(BIN)'
	$(GO_BUILD) -o '$(BIN)/' ./cmd/...
	install -m 755 scripts/schemabrain '$(BIN)/'

dist:
	scripts/dist '$(VERSION)' $(PLATFORMS)

image:
	rm -rf dist/linux
	for arch in $(ARCHES); do CGO_ENABLED=0 GOOS=linux GOARCH=$$arch $(GO_BUILD) -buildvcs=false -o dist/linux/$$arch/ ./cmd/... || exit; done
	go run ./scripts/image --tag '$(VERSION)' --output 'dist/sb_$(VERSION)_image.tar' $(addprefix dist/linux/,$(ARCHES))
	rm -r dist/linux

demo: build
	@go run ./scripts/demo

# Without Python or npm, the test of that language's MCP client is skipped. CI needs both.
wanted  = $(or $(filter true,$(CI)),$(shell command -v $1))
CLIENTS = $(if $(call wanted,python3),$(PYTHON_TOOLS)) $(if $(call wanted,npm),$(NODE_CLIENT))

# Tests run the binaries, which Go's test cache knows nothing of. Vetting is the linter's job.
# The slow packages start first, and one more runs than there are cores, since they often wait.
test: $(CLIENTS)
	go test -count=1 -vet=off -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) ./lib/test/... ./...

test-race: $(CLIENTS)
	CGO_ENABLED=1 go test -count=1 -race -timeout 30m ./...

# It clones the commit at HEAD, and builds it twice as a release.
test-install:
	go test -count=1 -v -timeout 30m ./lib/test/release -run Install -install

test-oracle:
	go test -count=1 -v -timeout 0 ./lib/test/oracle -run Oracle -cases 100000 -seed 10000

lint: $(GOLANGCI_LINT) $(PYTHON_TOOLS)
	$(GOLANGCI_LINT) run
	.tools/python/bin/ruff check --no-cache $$(git ls-files '*.py')
	.tools/python/bin/mypy --strict --ignore-missing-imports --cache-dir=/dev/null $$(git ls-files 'scripts/*.py')
	npx --yes oxlint@1.100.0 --deny-warnings $$(git ls-files '*.js' '*.mjs')
	npx --yes --package typescript@5.9.3 tsc --noEmit --allowJs --checkJs --strict --target es2022 $$(git ls-files 'lib/*.js')
	shellcheck $$(git grep -lE '^#!.*sh$$')

score-pii: build
	go run ./scripts/score-pii $(SHARED)/data/pii

score-search: build
	go run ./scripts/score-search $(SHARED)/data/retrieval

bench: build
	go run ./scripts/bench

$(BENCHMARKS): bench-%: build
	go run ./scripts/bench $*

bench-sql: build
	go run ./scripts/bench-sql

# TPCH_SQL is a folder with the specification's queries, as 1.sql to 22.sql.
bench-tpch: $(PYTHON_TOOLS)
	go test -timeout 0 ./lib/test/reach -run - -bench TPCH -benchtime 1x -tpch-sql '$(abspath $(TPCH_SQL))'

clean:
	rm -rf bin dist .tools testdata/clients/node_modules

# To build the linter takes minutes, so a ready build is preferred.
$(GOLANGCI_LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix '$(abspath $(@D)/..)' --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION)
else
	GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
endif

$(PYTHON_TOOLS): testdata/clients/requirements.txt lib/test/reach/testdata/requirements.txt scripts/requirements-lint.txt
	python3 -m venv .tools/python
	.tools/python/bin/pip install --quiet $(addprefix -r ,$^)
	touch $@

$(NODE_CLIENT): testdata/clients/package-lock.json
	cd testdata/clients && npm ci --no-audit --no-fund
