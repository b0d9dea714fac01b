version: "2"

run:
  relative-path-mode: cfg
  allow-parallel-runners: true

linters:
  default: standard # errcheck, ineffassign, staticcheck, unused
  disable: [govet] # scripts/lint runs go vet itself
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Imports run one way: tests → deploy → services → internal, canonicalizer. The longest match wins.
    depguard:
      rules:
        canonicalizer:
          files: ["${base-path}/canonicalizer/**"]
          list-mode: strict
          allow: [$gostd, github.com/espejo-replica/espejo/canonicalizer]
        internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          allow: [github.com/espejo-replica/espejo/internal, github.com/espejo-replica/espejo/canonicalizer]
          deny:
            - {pkg: github.com/espejo-replica/espejo/, desc: shared code knows no service}
        client:
          files: ["${base-path}/gateway/client/**"]
          list-mode: lax
          allow: [github.com/espejo-replica/espejo/gateway/client, github.com/espejo-replica/espejo/canonicalizer]
          deny:
            - {pkg: github.com/espejo-replica/espejo/, desc: &light the client is imported by other programs and stays light}
            - {pkg: github.com/gin-gonic/, desc: *light}
            - {pkg: gorm.io/, desc: *light}
            - {pkg: go.uber.org/fx, desc: *light}
        gateway:
          files: ["${base-path}/gateway/**"]
          list-mode: lax
          allow:
            - github.com/espejo-replica/espejo/gateway
            - github.com/espejo-replica/espejo/internal
            - github.com/espejo-replica/espejo/canonicalizer
          deny: &other-services
            - {pkg: github.com/espejo-replica/espejo/, desc: "no service imports another, deploy or tests"}
        reservaciones:
          files: ["${base-path}/reservaciones/**"]
          list-mode: lax
          allow:
            - github.com/espejo-replica/espejo/reservaciones
            - github.com/espejo-replica/espejo/internal
            - github.com/espejo-replica/espejo/canonicalizer
          deny: *other-services
        catalogos:
          files: ["${base-path}/catalogos/**"]
          list-mode: lax
          allow:
            - github.com/espejo-replica/espejo/catalogos
            - github.com/espejo-replica/espejo/internal
            - github.com/espejo-replica/espejo/canonicalizer
          deny: *other-services
        monitor:
          files: ["${base-path}/monitor/**"]
          list-mode: lax
          allow:
            - github.com/espejo-replica/espejo/monitor
            - github.com/espejo-replica/espejo/internal
          deny: *other-services
        deploy:
          files: ["${base-path}/deploy/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/espejo-replica/espejo/tests, desc: nothing imports tests}
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    testifylint:
      disable: [require-error, float-compare, encoded-compare] # canonical JSON is compared byte for byte
  exclusions:
    presets: [std-error-handling] # Close, Flush, Fprint and the like
    rules:
      # Only what other programs can import must have a comment on every exported name.
      - {path: "(^|/)internal/", linters: [revive], text: "^exported: exported .* should have comment"}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
