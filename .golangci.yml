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
          files: ["${base-path}/grader/**", "!$test"]
          deny:
            - { pkg: shipgrade/cmd, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/web, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/views, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/db, desc: imports run from cmd down to grader }
            - { pkg: os, desc: grader reads files through fs.FS only }
            - { pkg: database/sql, desc: grader has no store }
        scorecards-see-no-evidence:
          files: ["${base-path}/grader/*.go", "${base-path}/grader/config/*.go", "${base-path}/grader/quality/*.go", "${base-path}/grader/rollout/*.go", "${base-path}/grader/release/*.go", "${base-path}/grader/whatif/*.go"]
          deny:
            - { pkg: shipgrade/grader/formats, desc: Grade never sees raw evidence }
            - { pkg: shipgrade/grader/collect, desc: Grade never sees raw evidence }
        readers-stand-alone:
          files: ["${base-path}/grader/formats/*/**", "!$test", "!**/formattest/*.go"]
          list-mode: lax
          allow: [shipgrade/grader/formats/internal/scan]
          deny:
            - { pkg: shipgrade/grader/formats, desc: a reader imports no other and not their table }
            - { pkg: shipgrade/grader/collect, desc: a reader only sends facts }
        collectors-stand-alone:
          files: ["${base-path}/grader/collect/*.go", "${base-path}/grader/collect/regression/*.go", "${base-path}/grader/collect/performance/*.go", "${base-path}/grader/collect/resilience/*.go", "${base-path}/grader/collect/coverage/*.go", "${base-path}/grader/collect/codecoverage/*.go", "${base-path}/grader/collect/runtimehealth/*.go", "!$test"]
          deny:
            - { pkg: shipgrade/grader/collect/, desc: only their table joins collectors }
        compare-is-below-collect:
          files: ["${base-path}/grader/compare/**", "!$test"]
          deny:
            - { pkg: shipgrade/grader/collect, desc: collectors call compare }
        db-is-below-web:
          files: ["${base-path}/db/**"]
          deny:
            - { pkg: shipgrade/cmd, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/web, desc: imports run from cmd down to grader }
            - { pkg: shipgrade/views, desc: imports run from cmd down to grader }
        drivers-stay-in-the-engine:
          files: ["!${base-path}/db/internal/engine/**", "!${base-path}/db/dbtest/**", "!${base-path}/cmd/internal/replay/postgres/**", "!${base-path}/cmd/internal/shop/**", "!$test"]
          deny:
            - { pkg: modernc.org/sqlite, desc: only the engine knows which database it is }
            - { pkg: github.com/jackc/pgx, desc: only the engine knows which database it is }
            - { pkg: github.com/pressly/goose, desc: only the engine knows which database it is }
        workflows:
          files: ["${base-path}/web/app/**", "!$test"]
          deny:
            - { pkg: github.com/labstack/echo, desc: workflows know no HTTP }
            - { pkg: shipgrade/views, desc: workflows know no pages }
            - { pkg: database/sql, desc: SQL belongs in db }
            - { pkg: shipgrade/web/app/workflows, desc: it is the set of them all }
        builds-is-below-workflows:
          files: ["${base-path}/web/app/builds/*.go", "!$test"]
          deny:
            - { pkg: shipgrade/web, desc: every workflow may import builds }
        views:
          files: ["${base-path}/views/**"]
          deny:
            - { pkg: shipgrade/db, desc: views take typed view structs }
            - { pkg: shipgrade/web, desc: views take typed view structs }
        ui-is-below-pages:
          files: ["${base-path}/views/ui/*.go", "${base-path}/views/links/*.go", "${base-path}/views/chart/*.go"]
          list-mode: lax
          allow: [shipgrade/views/links, shipgrade/views/ui]
          deny:
            - { pkg: shipgrade/views/, desc: pages import what they share }
        the-client-needs-no-server:
          files: ["${base-path}/cmd/internal/client/**", "${base-path}/cmd/internal/render/**", "${base-path}/cmd/internal/replay/**", "${base-path}/cmd/internal/ci/**", "${base-path}/cmd/internal/forge/**", "${base-path}/web/wire/*.go", "!$test"]
          list-mode: lax
          allow: [shipgrade/web/wire]
          deny:
            - { pkg: shipgrade/db, desc: a runner shares only web/wire with the server }
            - { pkg: shipgrade/web, desc: a runner shares only web/wire with the server }
            - { pkg: shipgrade/views, desc: a runner shares only web/wire with the server }
            - { pkg: shipgrade/cmd/internal/cli/, desc: commands import these }
        pipeline-commands-need-no-server:
          files: ["${base-path}/cmd/internal/cli/pipeline/**", "!$test"]
          list-mode: lax
          allow: [shipgrade/web/wire]
          deny:
            - { pkg: shipgrade/db, desc: a runner shares only web/wire with the server }
            - { pkg: shipgrade/web, desc: a runner shares only web/wire with the server }
        echo-stays-in-web:
          files: ["!${base-path}/web/**"]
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
