version: "2"
run:
  build-tags: [browser, hosting, packages]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        grader-is-pure:
          files: ["**/grader/**", "!$test"]
          deny:
            - { pkg: shipgrade/cmd, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/web, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/views, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/db, desc: imports run from cmd down to grader }
            - { pkg: os, desc: grader reads files through fs.FS only }
            - { pkg: database/sql, desc: grader has no store }
        scorecards-see-no-evidence:
          files: ["**/grader/*.go", "**/grader/quality/*.go", "**/grader/rollout/*.go"]
          deny:
            - { pkg: shipgrade/grader/formats, desc: Grade never sees raw evidence }
            - { pkg: shipgrade/grader/collect, desc: Grade never sees raw evidence }
        db-is-below-web:
          files: ["**/db/*.go"]
          deny:
            - { pkg: shipgrade/web, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/views, desc: imports run from cmd down to grader }
        workflows:
          files: ["**/web/app/*.go"]
          deny:
            - { pkg: github.com/labstack/echo, desc: workflows know no HTTP }
            - { pkg: shipgrade/views, desc: workflows know no pages }
            - { pkg: database/sql, desc: SQL belongs in db }
        views:
          files: ["**/views/**"]
          deny:
            - { pkg: shipgrade/db, desc: views take typed view structs }
            - { pkg: shipgrade/web, desc: views take typed view structs }
        echo-stays-in-web:
          files: ["!**/web/**"]
          deny:
            - { pkg: github.com/labstack/echo, desc: echo stays inside web }
    forbidigo:
      forbid:
        - { pattern: '^time\.(Now|Since|Until)$', msg: pass the clock in }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path: "^cmd/|_test\\.go$" }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
