version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    # The layers. layers_test.go holds indirect imports to the same rules.
    depguard:
      rules:
        worker:
          files: ["**/worker/*.go"]
          deny:
            - {pkg: github.com/pcsweep/pcsweep/starter, desc: a worker has no command line}
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          deny:
            - {pkg: github.com/pcsweep/pcsweep/pcacore, desc: workflows know nothing of numerics}
            - {pkg: github.com/pcsweep/pcsweep/artifacts, desc: workflows have no side effects}
        activities:
          files: ["**/activities/*.go"]
          deny:
            - {pkg: github.com/pcsweep/pcsweep/workflows, desc: both use internal/protocol}
        numerics:
          files: ["**/pcacore/**"]
          deny:
            - {pkg: github.com/apache/arrow, desc: pcacore is pure numerics}
            - {pkg: github.com/minio, desc: pcacore is pure numerics}
            - {pkg: github.com/pcsweep/pcsweep/artifacts, desc: pcacore is pure numerics}
        without-temporal:
          files:
            - "**/pcacore/**"
            - "**/artifacts/**"
            - "**/internal/sweep/**"
            - "**/internal/study/**"
            - "**/internal/dataset/**"
            - "**/internal/view/**"
            - "**/internal/dashboard/**"
            - "**/internal/repo/**"
            - "**/internal/executor/**"
            - "**/internal/scheduler/**"
          deny:
            - {pkg: go.temporal.io, desc: this layer works without Temporal}
        pure:
          files: ["**/internal/sweep/*.go", "**/internal/scheduler/**", "**/internal/study/*.go", "**/internal/study/*/*.go", "!$test"]
          deny:
            - {pkg: os, desc: declarations do no input or output}
            - {pkg: io, desc: declarations do no input or output}
            - {pkg: net, desc: declarations do no input or output}
        server:
          files: ["!**/starter/internal/embedded/*.go"]
          deny:
            - {pkg: go.temporal.io/server, desc: it takes minutes to build; only starter/internal/embedded imports it}
    staticcheck:
      dot-import-whitelist: [github.com/pcsweep/pcsweep/internal/testenv]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [revive], text: dot-imports}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
