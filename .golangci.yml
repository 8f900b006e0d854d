version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - gocritic
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # These change an error, and return it so that calls can be chained.
      exclude-functions: ["(*sb/lib/query/request.Error).MendQuery", "(*sb/lib/query/request.Error).MendOptions"]
    forbidigo:
      forbid:
        - pattern: \.Skip(f|Now)?$
          msg: use sbtest.Need, which fails in CI, or sbtest.SkipOnWindows or SkipUnlessAsked
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: _test\.go$|^lib/test/
      # A fuzz target skips an input, and not a test.
      - linters: [forbidigo]
        path: fuzz_test\.go$|^lib/test/sbtest/need\.go$
      # A test's few lines of text read best when added with +=.
      - linters: [modernize]
        text: ^stringsbuilder
        path: _test\.go$
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sb/]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
