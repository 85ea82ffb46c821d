openapi: 3.0.3
info:
  title: Shipgrade API
  version: "1"
  description: |
    Send a build's results, read its verdict, and do whatever the pages do.

    `x-roles` lists the roles that may make each call; a call's description gives any narrower rule.
    A request may hold only the keys listed here. Replies may gain keys. Days are YYYY-MM-DD in UTC.
servers: [{url: /api/v1}]
security: [{token: []}]
tags: [{name: reports}, {name: acceptances}, {name: quality}, {name: rollouts}, {name: services}, {name: configs}, {name: access}, {name: notices}, {name: document}]

paths:
  /openapi.yaml:
    get:
      operationId: getDocument
      summary: This document
      tags: [document]
      security: []
      responses:
        "200": {description: The document., content: {application/yaml: {schema: {type: object, additionalProperties: true}}}}

  /reports:
    post:
      operationId: submitReport
      summary: Send a report
      tags: [reports]
      x-roles: [submitter, member, admin]
      description: Graded if it has measurements, else running. A new service name creates the service. 409 if retention has closed its build. Up to 128 MiB.
      parameters:
        - name: Idempotency-Key
          in: header
          description: Sent again, it gives the first report again, or 422 if the token or the body differs.
          schema: {type: string, maxLength: 200}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewReport"}}}}
      responses: {"201": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
    get:
      operationId: listReports
      summary: List reports, newest first, without their measurements
      tags: [reports]
      x-roles: [viewer, member, admin]
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {$ref: "#/components/parameters/build"}
        - {$ref: "#/components/parameters/branch"}
        - {$ref: "#/components/parameters/job"}
        - {name: verdict, in: query, schema: {$ref: "#/components/schemas/Verdict"}}
        - {name: from, in: query, description: The first day., schema: {$ref: "#/components/schemas/Day"}}
        - {$ref: "#/components/parameters/to"}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 50}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of reports., content: {application/json: {schema: {$ref: "#/components/schemas/ReportPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /uploads:
    post:
      operationId: uploadResults
      summary: Have the server collect measurements from result files, and grade them
      tags: [reports]
      x-roles: [submitter, member, admin]
      description: Up to 5,000 files and 1 GiB. The files are deleted once they are read.
      requestBody: {required: true, content: {multipart/form-data: {schema: {$ref: "#/components/schemas/Upload"}}}}
      responses: {"201": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getReport
      summary: A report with every finding
      tags: [reports]
      x-roles: [submitter, viewer, member, admin]
      description: A submitter sees only the reports that it sent.
      responses: {"200": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/finish:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: finishReport
      summary: End a running report
      tags: [reports]
      x-roles: [submitter, member, admin]
      description: 409 if it has ended. A submitter ends only the reports that it sent. Up to 128 MiB.
      parameters:
        - name: Idempotency-Key
          in: header
          description: Sent again, it gives the ended report in place of a 409, or 422 if the token or the body differs.
          schema: {type: string, maxLength: 200}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Finish"}}}}
      responses: {"200": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/heartbeat:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: keepReportAlive
      summary: Keep a running report from timing out
      tags: [reports]
      x-roles: [submitter, member, admin]
      description: 409 if it has ended. A submitter keeps only the reports that it sent.
      requestBody: {required: false, content: {application/json: {schema: {$ref: "#/components/schemas/Heartbeat"}}}}
      responses: {"204": {description: Heard.}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/reanalyze:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: reanalyzeReport
      summary: Grade a report that was stored without a grade
      tags: [reports]
      x-roles: [member, admin]
      description: 409 for any other report.
      responses: {"200": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/withdraw:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: withdrawReport
      summary: Take a mistaken report out of trends, previews and later comparisons
      tags: [reports]
      x-roles: [admin]
      description: 409 if it is withdrawn already. The reply has no measurements.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Withdraw"}}}}
      responses: {"200": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/restore:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: restoreReport
      summary: Undo a withdrawal
      tags: [reports]
      x-roles: [admin]
      description: 409 if it is not withdrawn. The reply has no measurements.
      responses: {"200": {$ref: "#/components/responses/Report"}, default: {$ref: "#/components/responses/Problem"}}
  /reports/{id}/grades:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listGrades
      summary: Every grade that a report has had, oldest first
      tags: [reports]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The grades., content: {application/json: {schema: {$ref: "#/components/schemas/GradeList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /reports/{id}/families/{family}:
    parameters: [{$ref: "#/components/parameters/id"}, {name: family, in: path, required: true, schema: {$ref: "#/components/schemas/Family"}}]
    get:
      operationId: getFamily
      summary: One family of a report, with a page of its findings
      tags: [reports]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: state, in: query, description: "Without it or a key, open.", schema: {type: string, enum: [open, new, still_there, accepted, gone]}}
        - {name: q, in: query, description: Words that must all occur in a finding., schema: {type: string, maxLength: 200}}
        - {name: key, in: query, description: The key of one finding., schema: {type: string}}
        - {name: acceptance, in: query, description: The id of the acceptance that covers them., schema: {type: string}}
        - {name: accepted_after, in: query, description: The `accepted_next` of an earlier page., schema: {type: string}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: The family., content: {application/json: {schema: {$ref: "#/components/schemas/FamilyDetail"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /reports/{id}/compare:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: compareReports
      summary: Compare a report with another, and say why the verdict changed
      tags: [reports]
      x-roles: [viewer, member, admin]
      description: 409 if the report has no grade.
      parameters:
        - {name: with, in: query, description: "A graded report's id. Without it, the job's last Ready report.", schema: {type: string}}
        - {name: family, in: query, description: "A family of which each list names up to 1,000 findings, and not 5.", schema: {type: string}}
      responses:
        "200": {description: The comparison., content: {application/json: {schema: {$ref: "#/components/schemas/Comparison"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /reports/{id}/acceptances:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: accept
      summary: Accept findings of a report, and grade it again
      tags: [acceptances]
      x-roles: [member, admin]
      description: >-
        The report's verdict stays; the next report gets the benefit. Every kind but `finding` needs an admin, as all do
        under the policy `admins_only`. 409 if the report has no grade or is withdrawn, or if all that is chosen is accepted
        already. A repeat of the request that made an acceptance returns that acceptance.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewAcceptance"}}}}
      responses:
        "201": {description: The acceptance and the report., content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /reports/{id}/acceptances/preview:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: previewAcceptance
      summary: What an acceptance would change
      tags: [acceptances]
      x-roles: [member, admin]
      description: It writes nothing. Roles and conflicts are as for accepting; the terms may be left out, and are not checked.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DraftAcceptance"}}}}
      responses:
        "200": {description: The effect., content: {application/json: {schema: {$ref: "#/components/schemas/Effect"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /acceptances:
    get:
      operationId: listAcceptances
      summary: The ledger
      tags: [acceptances]
      x-roles: [viewer, member, admin]
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {name: state, in: query, schema: {type: string, enum: [live, ended, all], default: live}}
        - {name: ends_by, in: query, description: The latest end date., schema: {type: string, format: date}}
        - {name: sort, in: query, description: "`ending` puts the soonest end date first.", schema: {type: string, enum: [newest, ending], default: newest}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of acceptances., content: {application/json: {schema: {$ref: "#/components/schemas/AcceptancePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /acceptances/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    patch:
      operationId: extendAcceptance
      summary: Move an acceptance's end date later
      tags: [acceptances]
      x-roles: [member, admin]
      description: For its author or an admin, within the service's policy. 409 if it has been reopened.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Extension"}}}}
      responses:
        "200": {description: The acceptance., content: {application/json: {schema: {$ref: "#/components/schemas/OneAcceptance"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: reopenAcceptance
      summary: End an acceptance now
      tags: [acceptances]
      x-roles: [member, admin]
      description: For its author or an admin. No stored report changes. 409 if it has been reopened already.
      responses:
        "200": {description: The acceptance., content: {application/json: {schema: {$ref: "#/components/schemas/OneAcceptance"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /quality/iterations:
    post:
      operationId: submitIteration
      summary: Send an iteration of a Quality run
      tags: [quality]
      x-roles: [submitter, member, admin]
      description: It is graded with the service's config. 422 if it speaks to no dimension. 409 if retention has closed its build. Up to 128 MiB.
      parameters:
        - {name: Idempotency-Key, in: header, description: "Sent again, it gives the first iteration again, or 422 if the token or the body differs.", schema: {type: string, maxLength: 200}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewIteration"}}}}
      responses:
        "201": {description: The iteration., content: {application/json: {schema: {$ref: "#/components/schemas/Iteration"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/quality:
    post:
      operationId: uploadIteration
      summary: Have the server read an iteration from files, and grade it
      tags: [quality]
      x-roles: [submitter, member, admin]
      description: Up to 5,000 files and 1 GiB. The files are deleted once they are read.
      requestBody: {required: true, content: {multipart/form-data: {schema: {$ref: "#/components/schemas/IterationUpload"}}}}
      responses:
        "201": {description: The iteration., content: {application/json: {schema: {$ref: "#/components/schemas/Iteration"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/iterations/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getIteration
      summary: An iteration with its scorecard and its trend
      tags: [quality]
      x-roles: [submitter, viewer, member, admin]
      description: A submitter sees only the iterations that it sent.
      responses:
        "200": {description: The iteration., content: {application/json: {schema: {$ref: "#/components/schemas/Iteration"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/iterations/{id}/issues:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listIssues
      summary: An iteration's issues, worst first
      tags: [quality]
      x-roles: [submitter, viewer, member, admin]
      description: A submitter sees only the iterations that it sent.
      parameters:
        - {name: dimension, in: query, schema: {$ref: "#/components/schemas/Dimension"}}
        - {name: severity, in: query, schema: {$ref: "#/components/schemas/IssueSeverity"}}
        - {name: state, in: query, schema: {type: string, enum: [open, existing, resolved], default: open}}
        - {name: q, in: query, schema: {type: string, maxLength: 200}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 50}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of issues., content: {application/json: {schema: {$ref: "#/components/schemas/IssuePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/iterations/{id}/withdraw:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: withdrawIteration
      summary: Take a mistaken iteration out of its run, the leaderboard, previews and its release decision
      tags: [quality]
      x-roles: [admin]
      description: 409 if it is withdrawn already.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Withdraw"}}}}
      responses:
        "200": {description: The iteration., content: {application/json: {schema: {$ref: "#/components/schemas/Iteration"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/iterations/{id}/restore:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: restoreIteration
      summary: Undo the withdrawal of an iteration
      tags: [quality]
      x-roles: [admin]
      description: 409 if it is not withdrawn.
      responses:
        "200": {description: The iteration., content: {application/json: {schema: {$ref: "#/components/schemas/Iteration"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/runs:
    get:
      operationId: listRuns
      summary: List runs, the one with the newest iteration first
      tags: [quality]
      x-roles: [viewer, member, admin]
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {name: team, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string, enum: [in_progress, finished]}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 50}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of runs., content: {application/json: {schema: {$ref: "#/components/schemas/RunPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRun
      summary: A run with its iterations and notes, newest first
      tags: [quality]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 50}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of the timeline., content: {application/json: {schema: {$ref: "#/components/schemas/RunTimeline"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/runs/{id}/notes:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: addNote
      summary: Put a note after a run's latest iteration
      tags: [quality]
      x-roles: [member, admin]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewNote"}}}}
      responses:
        "201": {description: The note., content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/runs/{id}/finish:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: finishRun
      summary: Finish a run and give it its label
      tags: [quality]
      x-roles: [member, admin]
      description: 409 if it has finished. A later iteration under its name starts a new run.
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /quality/leaderboard:
    get:
      operationId: getLeaderboard
      summary: Rank services or teams by the average final Score of their finished runs
      tags: [quality]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [service, team], default: service}}
        - {name: days, in: query, description: Only runs that finished within so many days; 0 is all., schema: {type: integer, minimum: 0, maximum: 3650}}
      responses:
        "200": {description: The best first., content: {application/json: {schema: {$ref: "#/components/schemas/Leaderboard"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}/preview/quality:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: previewQuality
      summary: Score the config's recent iterations under a draft
      tags: [quality]
      x-roles: [viewer, member, admin]
      description: It writes nothing.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 10}}
      requestBody: {$ref: "#/components/requestBodies/Config"}
      responses:
        "200": {description: "The iterations, newest first.", content: {application/json: {schema: {$ref: "#/components/schemas/QualityPreview"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /rollouts:
    post:
      operationId: submitRollout
      summary: Send a rollout result, with its frames compared already
      tags: [rollouts]
      x-roles: [submitter, member, admin]
      description: It is graded with the service's config. 422 if its counts do not add up. 409 if retention has closed its build. Up to 128 MiB.
      parameters:
        - name: Idempotency-Key
          in: header
          description: Sent again, it gives the first result again, or 422 if the token or the body differs.
          schema: {type: string, maxLength: 200}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewRollout"}}}}
      responses: {"201": {$ref: "#/components/responses/Rollout"}, default: {$ref: "#/components/responses/Problem"}}
    get:
      operationId: listRollouts
      summary: List rollout results, newest first, and count them by resolved lane
      tags: [rollouts]
      x-roles: [viewer, member, admin]
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {$ref: "#/components/parameters/build"}
        - {name: lane, in: query, description: The resolved lane., schema: {type: string}}
        - {name: verdict, in: query, schema: {$ref: "#/components/schemas/RolloutVerdict"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 50}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of results., content: {application/json: {schema: {$ref: "#/components/schemas/RolloutPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/rollout:
    post:
      operationId: uploadRollout
      summary: Have the server compare frames and benchmarks from files, and grade them
      tags: [rollouts]
      x-roles: [submitter, member, admin]
      description: Up to 5,000 files and 1 GiB. The files are deleted once they are read.
      requestBody: {required: true, content: {multipart/form-data: {schema: {$ref: "#/components/schemas/RolloutUpload"}}}}
      responses: {"201": {$ref: "#/components/responses/Rollout"}, default: {$ref: "#/components/responses/Problem"}}
  /rollouts/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRollout
      summary: A rollout result with its settings and evidence
      tags: [rollouts]
      x-roles: [submitter, viewer, member, admin]
      description: A submitter sees only the results that it sent.
      responses: {"200": {$ref: "#/components/responses/Rollout"}, default: {$ref: "#/components/responses/Problem"}}
  /rollouts/{id}/bundle:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRolloutBundle
      summary: A rollout result as its evidence bundle, rollout_evidence.json
      tags: [rollouts]
      x-roles: [submitter, viewer, member, admin]
      description: A submitter sees only the results that it sent.
      responses:
        "200": {description: The bundle., content: {application/json: {schema: {$ref: "#/components/schemas/RolloutBundle"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /rollouts/{id}/withdraw:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: withdrawRollout
      summary: Take a mistaken result out of its release decision, lane counts and previews
      tags: [rollouts]
      x-roles: [admin]
      description: 409 if it is withdrawn already.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Withdraw"}}}}
      responses: {"200": {$ref: "#/components/responses/Rollout"}, default: {$ref: "#/components/responses/Problem"}}
  /rollouts/{id}/restore:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: restoreRollout
      summary: Undo the withdrawal of a rollout result
      tags: [rollouts]
      x-roles: [admin]
      description: 409 if it is not withdrawn.
      responses: {"200": {$ref: "#/components/responses/Rollout"}, default: {$ref: "#/components/responses/Problem"}}
  /configs/{name}/preview/rollout:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: previewRollouts
      summary: Grade the config's recent rollout results under a draft
      tags: [rollouts]
      x-roles: [viewer, member, admin]
      description: It writes nothing.
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 10}}]
      requestBody: {$ref: "#/components/requestBodies/Config"}
      responses:
        "200": {description: "The results, newest first.", content: {application/json: {schema: {$ref: "#/components/schemas/RolloutPreview"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /services:
    get:
      operationId: listServices
      summary: Where each service stands, the blocked ones first
      tags: [services]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: q, in: query, description: Words that must each occur in the name or the team., schema: {type: string}}
        - {name: team, in: query, schema: {type: string}}
        - {name: verdict, in: query, description: "`none` is a service with no build on its default branch.", schema: {type: string, enum: [not_ready, not_graded, still_grading, ready, none]}}
        - {name: limit, in: query, description: "Without it, the one page has every service.", schema: {type: integer, minimum: 0, maximum: 200}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: The services., content: {application/json: {schema: {$ref: "#/components/schemas/ServiceList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createService
      summary: Create a service ahead of its first report
      tags: [services]
      x-roles: [member, admin]
      description: A member may only choose a config with the acceptance policy of the default one.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewService"}}}}
      responses:
        "201": {description: The service., content: {application/json: {schema: {$ref: "#/components/schemas/Service"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getService
      summary: Where a service stands, by its name or one it had before
      tags: [services]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The service., content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeService
      summary: Change a service's settings
      tags: [services]
      x-roles: [member, admin]
      description: A member may only choose its team, and a config with the same acceptance policy. An old name stays as an alias.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ServiceChange"}}}}
      responses:
        "200": {description: The service., content: {application/json: {schema: {$ref: "#/components/schemas/Service"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/trend:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getTrend
      summary: A service's graded reports over time, up to 120
      tags: [services]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: days, in: query, description: Counted back from `to` or from now., schema: {type: integer, minimum: 0, maximum: 3650, default: 30}}
        - {$ref: "#/components/parameters/to"}
        - {$ref: "#/components/parameters/build"}
        - {$ref: "#/components/parameters/branch"}
        - {$ref: "#/components/parameters/job"}
      responses:
        "200": {description: The trend., content: {application/json: {schema: {$ref: "#/components/schemas/Trend"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/rules:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getRules
      summary: The config, spec and production traffic that a service's next report is held to
      tags: [services]
      x-roles: [submitter, viewer, member, admin]
      responses:
        "200": {description: "The rules, also for a service that does not exist yet.", content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/releases:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listReleases
      summary: The decision on each build, the newest first
      tags: [services]
      x-roles: [viewer, member, admin]
      parameters: [{name: branch, in: query, schema: {type: string}}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: Up to 20 builds., content: {application/json: {schema: {$ref: "#/components/schemas/ReleaseList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/tests:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listTests
      summary: A service's tests, with their recent history
      tags: [services]
      x-roles: [viewer, member, admin]
      parameters:
        - {name: show, in: query, schema: {type: string, enum: [all, flaky, failing, slow, slowing, skipped], default: all}}
        - {name: q, in: query, description: Words that must each occur in the suite or the name., schema: {type: string}}
        - {name: job, in: query, description: "Without it, the 20 jobs that sent tests last.", schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page of tests., content: {application/json: {schema: {$ref: "#/components/schemas/TestPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/test:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getTest
      summary: One test of one job, with its runs and its failure messages
      tags: [services]
      x-roles: [viewer, member, admin]
      parameters: [{name: job, in: query, schema: {type: string}}, {name: suite, in: query, schema: {type: string}}, {name: name, in: query, schema: {type: string}}]
      responses:
        "200": {description: The test., content: {application/json: {schema: {$ref: "#/components/schemas/TestDetail"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/jobs:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listJobs
      summary: The jobs that builds wait for, and those that are optional or retired
      tags: [services]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The jobs., content: {application/json: {schema: {$ref: "#/components/schemas/JobList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: decideJob
      summary: Retire a job, make it optional, or undo that
      tags: [services]
      x-roles: [member, admin]
      description: "`retire` holds on every branch, and the other actions on the kind of branch that `on_default_branch` names."
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/JobDecision"}}}}
      responses:
        "200": {description: The jobs., content: {application/json: {schema: {$ref: "#/components/schemas/JobList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/release:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getRelease
      summary: The decision on one build
      description: Asked with a token, it first grades a report that only waits to see whether more of its shards run again. Without `gate`, it does so only twice for the shards that run again together.
      tags: [services]
      x-roles: [submitter, viewer, member, admin]
      parameters:
        - {$ref: "#/components/parameters/releaseBuild"}
        - {$ref: "#/components/parameters/releaseCommit"}
        - {name: findings, in: query, description: Also list each report's open findings., schema: {type: boolean}}
        - {name: gate, in: query, description: "No more shards will run again, so grade those that have. Do not poll with it.", schema: {type: boolean}}
      responses:
        "200": {description: The decision on one build., content: {application/json: {schema: {$ref: "#/components/schemas/Release"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/bundle:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getBundle
      summary: The decision with all that it was made from
      tags: [services]
      x-roles: [submitter, viewer, member, admin]
      parameters: [{$ref: "#/components/parameters/releaseBuild"}, {$ref: "#/components/parameters/releaseCommit"}]
      responses:
        "200": {description: The decision with all that it was made from., content: {application/json: {schema: {$ref: "#/components/schemas/ReleaseBundle"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/spec:
    parameters: [{$ref: "#/components/parameters/name"}]
    put:
      operationId: attachSpec
      summary: Attach an OpenAPI document to a service
      tags: [services]
      x-roles: [member, admin]
      description: OpenAPI 3.0 or 3.1, YAML or JSON, in one file of up to 16 MiB.
      requestBody: {required: true, content: {"*/*": {}}}
      responses:
        "200": {description: The version now in use., content: {application/json: {schema: {$ref: "#/components/schemas/Spec"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: detachSpec
      summary: Leave a service without a spec
      tags: [services]
      x-roles: [member, admin]
      responses:
        "204": {description: Detached. Its versions stay.}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/specs:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listSpecs
      summary: The versions of a service's spec, the one in use first
      tags: [services]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The versions., content: {application/json: {schema: {$ref: "#/components/schemas/SpecList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/specs/{hash}:
    parameters: [{$ref: "#/components/parameters/name"}, {name: hash, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getSpec
      summary: A version as it was sent
      tags: [services]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The file., content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/production:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getProduction
      summary: The stored production traffic of the coverage window
      tags: [services]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: A sum for each day., content: {application/json: {schema: {$ref: "#/components/schemas/Traffic"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: sendProduction
      summary: Store counts of production traffic
      tags: [services]
      x-roles: [submitter, member, admin]
      description: The counts of a day and log replace its earlier ones, unless those are larger. A new name creates the service.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Production"}}}}
      responses:
        "200": {description: The coverage window afterwards., content: {application/json: {schema: {$ref: "#/components/schemas/Traffic"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /configs:
    get:
      operationId: listConfigs
      summary: The current version of every test config
      tags: [configs]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The configs., content: {application/json: {schema: {$ref: "#/components/schemas/ConfigList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createConfig
      summary: Create a config with the defaults, or as a copy
      tags: [configs]
      x-roles: [member, admin]
      description: 409 if the name is taken.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewConfig"}}}}
      responses:
        "201": {description: Its first version., content: {application/json: {schema: {$ref: "#/components/schemas/StoredConfig"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getConfig
      summary: A config's current version
      tags: [configs]
      x-roles: [submitter, viewer, member, admin]
      responses:
        "200": {description: The config. A submitter is not told which services use it., content: {application/json: {schema: {$ref: "#/components/schemas/ConfigInUse"}}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: saveConfig
      summary: Save a config whole as its next version, creating it if need be
      tags: [configs]
      x-roles: [member, admin]
      description: 409 if `version` is given and is no longer the current one. Changing a service's acceptance policy needs an admin.
      requestBody: {$ref: "#/components/requestBodies/Config"}
      responses:
        "200": {description: The new version., content: {application/json: {schema: {$ref: "#/components/schemas/StoredConfig"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}/preview:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: previewConfig
      summary: Grade the config's recent reports under a draft
      tags: [configs]
      x-roles: [viewer, member, admin]
      description: It writes nothing.
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 10}}]
      requestBody: {$ref: "#/components/requestBodies/Config"}
      responses:
        "200": {description: "The reports, newest first.", content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}/versions:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listConfigVersions
      summary: A config's versions, newest first
      tags: [configs]
      x-roles: [viewer, member, admin]
      parameters: [{$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page of versions., content: {application/json: {schema: {$ref: "#/components/schemas/VersionPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}/versions/{version}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/version"}]
    get:
      operationId: getConfigVersion
      summary: One version, with what it changed
      tags: [configs]
      x-roles: [viewer, member, admin]
      responses:
        "200": {description: The version., content: {application/json: {schema: {$ref: "#/components/schemas/ConfigVersion"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /configs/{name}/versions/{version}/restore:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/version"}]
    post:
      operationId: restoreConfigVersion
      summary: Save an earlier version again as the newest
      tags: [configs]
      x-roles: [member, admin]
      description: Changing a service's acceptance policy needs an admin.
      parameters: [{name: current, in: query, description: 409 unless this is still the newest version., schema: {type: integer}}]
      responses:
        "200": {description: The new version., content: {application/json: {schema: {$ref: "#/components/schemas/StoredConfig"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /users:
    get:
      operationId: listUsers
      summary: Everyone who has an account
      tags: [access]
      x-roles: [admin]
      responses:
        "200": {description: The people., content: {application/json: {schema: {$ref: "#/components/schemas/UserList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: inviteUser
      summary: Add a person
      tags: [access]
      x-roles: [admin]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NameAndRole"}}}}
      responses:
        "201": {description: "The link at which they choose a password. It works once, within 7 days.", content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /users/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    patch:
      operationId: changeUser
      summary: Change a person's role, or disable or enable them
      tags: [access]
      x-roles: [admin]
      description: Someone who stops being an admin loses the admin tokens that they made. 409 if that would leave no admin with a password, or change the role of a person who signs on.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UserChange"}}}}
      responses:
        "200": {description: The person., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /users/{name}/reset:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: resetPassword
      summary: End a person's password and sessions, and let them choose a new password
      tags: [access]
      x-roles: [admin]
      description: 409 if they are disabled, or sign on through the identity provider.
      responses:
        "201": {description: "The link. It works once, within 24 hours.", content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /account/password:
    post:
      operationId: changePassword
      summary: Change one's own password
      tags: [access]
      x-roles: [submitter, viewer, member, admin]
      description: A token or a person who signs on has no password, and gets 403. Every session of the person ends, this one too. 429 after too many wrong tries.
      security: [{session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PasswordChange"}}}}
      responses: {"204": {description: Changed.}, default: {$ref: "#/components/responses/Problem"}}
  /tokens:
    get:
      operationId: listTokens
      summary: Every API token, without its secret
      tags: [access]
      x-roles: [admin]
      responses:
        "200": {description: The tokens., content: {application/json: {schema: {$ref: "#/components/schemas/TokenList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      summary: Create an API token
      tags: [access]
      x-roles: [admin]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/TokenInput"}}}}
      responses:
        "201": {description: "The token with its secret, which is not shown again.", content: {application/json: {schema: {$ref: "#/components/schemas/NewToken"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /tokens/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: revokeToken
      summary: Stop a token from working
      tags: [access]
      x-roles: [admin]
      responses:
        "200": {description: The token., content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /audit:
    get:
      operationId: listAuditEvents
      summary: Who changed what, newest first
      tags: [access]
      x-roles: [admin]
      parameters: [{$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page of the log., content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /webhooks:
    get:
      operationId: listWebhooks
      summary: Every webhook, without its URL and its secret
      tags: [notices]
      x-roles: [admin]
      responses:
        "200": {description: The webhooks., content: {application/json: {schema: {$ref: "#/components/schemas/WebhookList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createWebhook
      summary: Add a webhook
      tags: [notices]
      x-roles: [admin]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/WebhookInput"}}}}
      responses:
        "201": {description: "The webhook with its signing secret, which is not shown again.", content: {application/json: {schema: {$ref: "#/components/schemas/NewWebhook"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /webhooks/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: deleteWebhook
      summary: Delete a webhook with its log and its waiting messages
      tags: [notices]
      x-roles: [admin]
      responses:
        "200": {description: The webhook., content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /webhooks/{id}/test:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: testWebhook
      summary: Send a test now, once
      tags: [notices]
      x-roles: [admin]
      responses:
        "200": {description: "The delivery, whose state says whether it arrived.", content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /webhooks/{id}/resend:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: resendWebhook
      summary: Make the waiting messages due, and try the first now
      tags: [notices]
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {delivery: {type: string, description: The id of a failed delivery to queue again.}}}}}
      responses:
        "200": {description: The webhook after the attempt., content: {application/json: {schema: {$ref: "#/components/schemas/WebhookState"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /webhooks/{id}/deliveries:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listDeliveries
      summary: A webhook's deliveries, newest first
      tags: [notices]
      x-roles: [admin]
      parameters: [{$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page of the log., content: {application/json: {schema: {$ref: "#/components/schemas/DeliveryPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/{name}/badge.svg:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getBadge
      summary: The verdict that a service shows, as an image
      tags: [notices]
      security: []
      description: 404 unless the service has `public_badge` on.
      responses:
        "200": {description: The badge., content: {image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /reports.csv:
    get:
      operationId: exportReports
      summary: Every report that the filters pick, newest first
      tags: [notices]
      x-roles: [viewer, member, admin]
      description: It takes the query of `GET /reports`, whose `limit` and `after` have no effect here.
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {$ref: "#/components/parameters/build"}
        - {$ref: "#/components/parameters/branch"}
        - {$ref: "#/components/parameters/job"}
        - {name: verdict, in: query, schema: {$ref: "#/components/schemas/Verdict"}}
        - {name: from, in: query, description: The first day., schema: {$ref: "#/components/schemas/Day"}}
        - {$ref: "#/components/parameters/to"}
        - {name: limit, in: query, schema: {type: integer}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: "UTF-8 with a byte order mark, and a row of headings.", content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /acceptances.csv:
    get:
      operationId: exportAcceptances
      summary: Every acceptance that the filters pick
      tags: [notices]
      x-roles: [viewer, member, admin]
      description: It takes the query of `GET /acceptances`, whose `after` has no effect here.
      parameters:
        - {$ref: "#/components/parameters/service"}
        - {name: state, in: query, schema: {type: string, enum: [live, ended, all], default: live}}
        - {name: ends_by, in: query, description: The latest end date., schema: {type: string, format: date}}
        - {name: sort, in: query, description: "`ending` puts the soonest end date first.", schema: {type: string, enum: [newest, ending], default: newest}}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: "UTF-8 with a byte order mark, and a row of headings.", content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "From `shipgrade token create`, the Tokens page or POST /tokens."}
    session: {type: apiKey, in: cookie, name: shipgrade_session, description: The cookie of a person who signed in.}

  parameters:
    releaseBuild: {name: build, in: query, description: Required unless there is a commit., schema: {type: string}}
    releaseCommit: {name: commit, in: query, description: "If no result has that build, the newest build of this commit is taken, on the default branch if there is one.", schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    version: {name: version, in: path, required: true, schema: {type: integer, minimum: 1}}
    after: {name: after, in: query, description: The `next` of the page before., schema: {type: string}}
    service: {name: service, in: query, schema: {type: string}}
    build: {name: build, in: query, schema: {type: string}}
    branch: {name: branch, in: query, description: "A service's default branch also picks its reports with no branch.", schema: {type: string}}
    job: {name: job, in: query, schema: {type: string}}
    to: {name: to, in: query, description: "The last day, included.", schema: {$ref: "#/components/schemas/Day"}}

  requestBodies:
    Config:
      required: true
      content:
        application/json: {schema: {$ref: "#/components/schemas/ConfigDocument"}}
        application/yaml: {schema: {$ref: "#/components/schemas/ConfigDocument"}}

  responses:
    Report: {description: The report., content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
    Rollout: {description: The rollout result., content: {application/json: {schema: {$ref: "#/components/schemas/Rollout"}}}}
    Problem:
      description: |
        An RFC 9457 problem. After a 500 or 503 a change was stored whole or not at all, so repeat it with the same
        `Idempotency-Key`. After any other, nothing was stored.

        - 400: the body broke off
        - 401: no token, or one that is unknown or revoked
        - 403: the role, or the service's acceptance policy, does not allow it
        - 404: there is no such thing
        - 408: the body came too slowly
        - 409: its state does not allow it, as the call describes
        - 413: the body is over the limit, which is 1 MiB unless the call gives another
        - 422: bad input, an unknown key too; `errors` names each field
        - 429: too many wrong passwords
        - 500: a fault of the server, whose log has the cause
        - 503: the database cannot be reached, or too many submissions or sign-ins are under way; try again, after the seconds in any `Retry-After`
        - 507: the server's disk is full
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer, minimum: 400, maximum: 599}
        detail: {type: string}
        errors: {type: array, items: {$ref: "#/components/schemas/FieldError"}}
    FieldError:
      type: object
      required: [field, message]
      properties:
        field: {type: string, description: "A dotted path, such as measurements.regression.passed; empty for the body as a whole."}
        message: {type: string}

    Name: {type: string, pattern: "^[A-Za-z0-9._-]+$", maxLength: 100}
    Label: {type: string, maxLength: 200}
    Day: {type: string, format: date}
    Time: {type: string, format: date-time}
    Count: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
    Texts: {type: array, items: {type: string}}
    Next: {type: string, nullable: true, description: Send it as `after` for the following page; null on the last.}
    Score: {type: number, minimum: 0, maximum: 4, nullable: true, description: Null when no family counts.}
    Verdict: {type: string, enum: [ready, not_ready, still_grading, not_graded]}
    Letter: {type: string, enum: [A, B, C, D, F, n/a]}
    Floor: {type: string, enum: [A, B, C, D, F]}
    FamilyRole: {type: string, enum: [blocks, advises, "off"]}
    Role: {type: string, enum: [submitter, viewer, member, admin]}
    Cause: {type: string, description: "Why there is nothing to grade, such as no_assertions or no_spec."}
    Family:
      type: string
      enum: [regression, performance, resilience, spec_adherence, security, mock_fidelity, coverage, runtime_health, data_layer, trend, code_coverage]
      description: "`coverage` is about production traffic. A report has `code_coverage` only if it has evidence for it or its config names it."

    # Rollout
    RolloutVerdict: {type: string, enum: [GO, NO-GO, INCONCLUSIVE]}
    GateStatus: {type: string, enum: [pass, fail, too_few_samples, not_attached]}
    ScenarioOutcome: {type: string, enum: [matched, diverged, empty]}
    Scenario:
      description: Two series of frames, compared. No more can match than the shorter side has.
      type: object
      required: [name]
      properties:
        name: {type: string}
        baseline_frames: {$ref: "#/components/schemas/Count"}
        candidate_frames: {$ref: "#/components/schemas/Count"}
        matched_frames: {$ref: "#/components/schemas/Count"}
        only_in: {type: string, enum: [baseline, candidate], description: The other side did not run the scenario.}
        first_divergence:
          description: Required unless every frame matched. A side is null where it has no such frame.
          type: object
          required: [frame]
          properties:
            frame: {type: integer, minimum: 1}
            where: {type: string}
            baseline: {type: string, nullable: true}
            candidate: {type: string, nullable: true}
    Gate:
      type: object
      nullable: true
      properties:
        metrics:
          type: array
          items:
            type: object
            required: [metric, budget]
            properties:
              metric: {type: string}
              value: {type: number, minimum: 0, nullable: true}
              budget: {type: number, minimum: 0}
              tolerance_pct: {type: number, minimum: 0}
        benchmarks:
          type: array
          items:
            type: object
            required: [name, before, after, p]
            properties:
              name: {type: string}
              before: {$ref: "#/components/schemas/BenchmarkTiming"}
              after: {$ref: "#/components/schemas/BenchmarkTiming"}
              p: {type: number, minimum: 0, maximum: 1}
        only_before: {$ref: "#/components/schemas/Texts"}
        only_after: {$ref: "#/components/schemas/Texts"}
    BenchmarkTiming: {type: object, properties: {median_ns: {type: number, minimum: 0}, samples: {type: integer, minimum: 1}}}
    QueueTelemetry:
      type: object
      nullable: true
      properties: {enqueued: {type: integer}, processed: {type: integer}, dropped: {type: integer}, high_water: {type: integer}, in_flight: {type: integer}}
    RolloutRuntime:
      type: object
      properties: {requested_lane: {$ref: "#/components/schemas/Label"}, resolved_lane: {$ref: "#/components/schemas/Label"}, rollout_policy: {$ref: "#/components/schemas/Label"}}
    RolloutEvidence:
      type: object
      properties:
        scenarios: {type: array, maxItems: 20000, items: {$ref: "#/components/schemas/Scenario"}}
        benchmark: {$ref: "#/components/schemas/Gate"}
        queue_telemetry: {$ref: "#/components/schemas/QueueTelemetry"}
        runtime: {$ref: "#/components/schemas/RolloutRuntime"}
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        notices: {$ref: "#/components/schemas/Texts"}
    NewRollout: {allOf: [{$ref: "#/components/schemas/Labels"}, {$ref: "#/components/schemas/RolloutEvidence"}, {type: object, required: [build]}]}
    RolloutUpload:
      description: One file on each side is a scenario; several are paired by name.
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - type: object
          required: [build]
          properties:
            evidence: {type: array, items: {type: string, format: binary}, description: Rollout JSON.}
            baseline: {type: array, items: {type: string, format: binary}}
            candidate: {type: array, items: {type: string, format: binary}}
            noise: {type: array, items: {type: string, format: binary}, description: A second run of the baseline.}
            bench_before: {type: string, format: binary}
            bench_after: {type: string, format: binary}
    RolloutHeader:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - type: object
          required: [id]
          properties:
            id: {type: string}
            url: {type: string, description: Its page.}
            created_at: {$ref: "#/components/schemas/Time"}
            submitted_by: {type: string}
            config: {$ref: "#/components/schemas/ConfigRef"}
            withdrawn: {type: object, properties: {at: {$ref: "#/components/schemas/Time"}, by: {type: string}, reason: {type: string}}}
    RolloutSettings:
      type: object
      properties: {min_shadow_scenarios: {type: integer}, min_match_ratio: {type: number}, benchmark_required: {type: boolean}, max_slowdown_pct: {type: number}}
    RolloutSummary:
      type: object
      required: [verdict, reason, benchmark_passed]
      properties:
        verdict: {$ref: "#/components/schemas/RolloutVerdict"}
        reason: {type: string}
        shadow_scenarios: {type: integer}
        shadow_matches: {type: integer}
        shadow_divergences: {type: integer}
        aggregate_match_ratio: {type: number}
        total_frames_compared: {type: integer}
        total_frames_matched: {type: integer}
        benchmark_passed: {type: string, nullable: true, enum: [pass, fail, null]}
        benchmark_status: {$ref: "#/components/schemas/GateStatus"}
        config: {$ref: "#/components/schemas/RolloutSettings"}
        warnings: {$ref: "#/components/schemas/Texts"}
    Rollout:
      allOf:
        - {$ref: "#/components/schemas/RolloutHeader"}
        - {type: object, required: [scorecard], properties: {settings: {$ref: "#/components/schemas/RolloutSettings"}, evidence: {$ref: "#/components/schemas/RolloutEvidence"}, scorecard: {$ref: "#/components/schemas/RolloutSummary"}}}
    RolloutBundle:
      type: object
      required: [schema_version, scorecard, queue_telemetry, runtime]
      properties:
        schema_version: {type: string, enum: [1.0.0]}
        scorecard: {$ref: "#/components/schemas/RolloutSummary"}
        queue_telemetry: {$ref: "#/components/schemas/QueueTelemetry"}
        runtime: {$ref: "#/components/schemas/RolloutRuntime"}
        scenarios: {type: array, items: {allOf: [{$ref: "#/components/schemas/Scenario"}, {type: object, properties: {outcome: {$ref: "#/components/schemas/ScenarioOutcome"}}}]}}
        benchmark:
          nullable: true
          allOf:
            - {$ref: "#/components/schemas/Gate"}
            - type: object
              properties:
                rows: {type: array, items: {type: object, properties: {name: {type: string}, status: {$ref: "#/components/schemas/GateStatus"}, measured: {type: string}, limit: {type: string}}}}
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        notices: {$ref: "#/components/schemas/Texts"}
        result: {$ref: "#/components/schemas/RolloutHeader"}
    RolloutPage:
      type: object
      required: [rollouts, lanes, next]
      properties:
        rollouts:
          type: array
          items: {allOf: [{$ref: "#/components/schemas/RolloutHeader"}, {type: object, properties: {verdict: {$ref: "#/components/schemas/RolloutVerdict"}, reason: {type: string}, resolved_lane: {type: string}}}]}
        lanes:
          description: The 50 busiest lanes, over every page. Withdrawn results are not counted.
          type: array
          items: {type: object, properties: {resolved_lane: {type: string}, results: {$ref: "#/components/schemas/Count"}, go: {$ref: "#/components/schemas/Count"}, no_go: {$ref: "#/components/schemas/Count"}, inconclusive: {$ref: "#/components/schemas/Count"}}}
        next: {$ref: "#/components/schemas/Next"}
    RolloutPreview:
      type: object
      required: [headline, rollouts]
      properties:
        headline: {type: string}
        rollouts:
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/RolloutHeader"}
              - type: object
                properties:
                  saved: {$ref: "#/components/schemas/RolloutSummary"}
                  draft: {$ref: "#/components/schemas/RolloutSummary"}
                  changed_scenarios: {type: array, items: {type: object, properties: {name: {type: string}, draft: {$ref: "#/components/schemas/ScenarioOutcome"}}}}

    # Measurements
    Dimension: {type: string, enum: [correctness, completeness, integrity, quality, accessibility]}
    IssueSeverity: {type: string, enum: [critical, major, minor]}
    IssueClass: {type: object, required: [dimension, severity], properties: {dimension: {$ref: "#/components/schemas/Dimension"}, severity: {$ref: "#/components/schemas/IssueSeverity"}}}
    Issue:
      allOf:
        - {$ref: "#/components/schemas/IssueClass"}
        - type: object
          properties:
            title: {type: string}
            location: {type: string}
            cross_file: {type: boolean, description: Makes an Integrity issue critical.}
            resolved: {type: boolean}
            existing: {type: boolean, description: "It lies outside the change. Under the scope `changed` it then counts only if critical."}
            tool: {type: string, description: With rule it is what a config's mappings match.}
            rule: {type: string}
    CountedIssue: {allOf: [{$ref: "#/components/schemas/Issue"}, {type: object, properties: {counts_as: {$ref: "#/components/schemas/IssueClass"}}}]}
    IssuePage: {type: object, required: [issues, next], properties: {issues: {type: array, items: {$ref: "#/components/schemas/CountedIssue"}}, next: {$ref: "#/components/schemas/Next"}}}
    Criteria: {type: object, properties: {passed: {$ref: "#/components/schemas/Count"}, total: {$ref: "#/components/schemas/Count"}, failing: {type: array, maxItems: 100, items: {type: string}}}}
    QualityProvenance: {type: object, properties: {sources: {type: array, items: {$ref: "#/components/schemas/Source"}}, notices: {type: array, items: {type: string}}}}
    IterationLabels:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - type: object
          required: [build]
          properties:
            run: {type: string, maxLength: 200, description: The run's name. None is the branch.}
            team: {type: string, maxLength: 100}
            finish: {type: boolean, description: Finishes the run with this iteration.}
    NewIteration:
      allOf:
        - {$ref: "#/components/schemas/IterationLabels"}
        - {$ref: "#/components/schemas/QualityProvenance"}
        - type: object
          properties:
            files_built: {$ref: "#/components/schemas/Count"}
            planned_files_missing: {type: array, items: {type: string}}
            criteria: {type: object, properties: {functional: {$ref: "#/components/schemas/Criteria"}, coverage: {$ref: "#/components/schemas/Criteria"}}}
            checked: {type: array, items: {$ref: "#/components/schemas/Dimension"}, description: "The dimensions that were reviewed. Left out, a list of issues stands for all five."}
            scans: {type: array, items: {type: object, properties: {tool: {type: string}, dimension: {$ref: "#/components/schemas/Dimension"}}}}
            issues: {type: array, maxItems: 500000, items: {$ref: "#/components/schemas/Issue"}}
    IterationUpload:
      allOf:
        - {$ref: "#/components/schemas/IterationLabels"}
        - type: object
          properties:
            evidence: {type: array, items: {type: string, format: binary}, description: "Quality JSON, SARIF, axe-core JSON and JUnit XML."}
            diff: {type: string, format: binary, description: "A unified diff, for the scope `changed`."}
            coverage_criteria: {type: array, items: {type: string, format: binary}, description: JUnit XML.}
    RunRef: {type: object, properties: {id: {type: string}, name: {type: string}, number: {type: integer, description: Counts a service's runs of one name from 1.}}}
    IterationHeader:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - type: object
          required: [id]
          properties:
            id: {type: string}
            run: {$ref: "#/components/schemas/RunRef"}
            iteration: {type: integer}
            created_at: {$ref: "#/components/schemas/Time"}
            submitted_by: {type: string}
            config: {$ref: "#/components/schemas/ConfigRef"}
            withdrawn: {type: object, properties: {at: {$ref: "#/components/schemas/Time"}, by: {type: string}, reason: {type: string}}}
            trend:
              description: Against the iteration before. A dimension that is not checked has no entry.
              type: object
              properties:
                previous_id: {type: string}
                previous_iteration: {type: integer}
                score_points: {type: number}
                dimensions: {type: object, additionalProperties: {type: object, properties: {direction: {type: string, enum: [improving, stable, regressing]}, points: {type: number}}}}
    QualityScore:
      type: object
      required: [score]
      properties:
        score: {type: number, description: Cut to one decimal.}
        unrounded_score: {type: number}
        halvings: {type: number, nullable: true, description: How often 100 was halved; null for a true 0.}
    QualityOutcome:
      allOf:
        - {$ref: "#/components/schemas/QualityScore"}
        - {type: object, required: [successful, criticals], properties: {threshold: {type: number}, successful: {type: boolean}, criticals: {$ref: "#/components/schemas/Count"}}}
    DimensionGrade:
      allOf:
        - {$ref: "#/components/schemas/QualityScore"}
        - type: object
          properties:
            dimension: {$ref: "#/components/schemas/Dimension"}
            weight: {type: number}
            checked: {type: boolean}
            passing: {type: boolean}
            gate: {type: string}
            open: {type: object, properties: {critical: {$ref: "#/components/schemas/Count"}, major: {$ref: "#/components/schemas/Count"}, minor: {$ref: "#/components/schemas/Count"}}}
            resolved: {$ref: "#/components/schemas/Count"}
            existing: {$ref: "#/components/schemas/Count"}
            pulls: {type: array, items: {type: object, properties: {cause: {type: string}, severity: {$ref: "#/components/schemas/IssueSeverity"}, factor: {type: number}, points: {type: number}}}}
            criteria: {$ref: "#/components/schemas/Criteria"}
    QualityScorecard:
      allOf:
        - {$ref: "#/components/schemas/QualityOutcome"}
        - type: object
          required: [summary, dimensions]
          properties:
            summary: {type: string}
            next_step: {type: string}
            caveats: {type: array, items: {type: string}}
            dimensions: {type: array, items: {$ref: "#/components/schemas/DimensionGrade"}}
            worst_issues: {type: array, items: {$ref: "#/components/schemas/CountedIssue"}}
    QualityWeight: {type: number, minimum: 0, maximum: 5, multipleOf: 0.25}
    QualitySettings:
      type: object
      properties:
        threshold: {type: number, minimum: 0, maximum: 100}
        weights:
          description: At least one is above 0.
          type: object
          additionalProperties: {$ref: "#/components/schemas/QualityWeight"}
          properties:
            correctness: {$ref: "#/components/schemas/QualityWeight"}
            completeness: {$ref: "#/components/schemas/QualityWeight"}
            integrity: {$ref: "#/components/schemas/QualityWeight"}
            quality: {$ref: "#/components/schemas/QualityWeight"}
            accessibility: {$ref: "#/components/schemas/QualityWeight"}
        scope: {type: string, enum: [all, changed], default: all}
        mappings:
          description: The first that matches an issue's tool and rule applies. * stands for any text.
          type: array
          maxItems: 200
          items: {type: object, properties: {tool: {type: string}, rule: {type: string}, dimension: {$ref: "#/components/schemas/Dimension"}, severity: {$ref: "#/components/schemas/IssueSeverity"}}}
    Iteration:
      allOf:
        - {$ref: "#/components/schemas/IterationHeader"}
        - {$ref: "#/components/schemas/QualityScorecard"}
        - {$ref: "#/components/schemas/QualityProvenance"}
        - {type: object, properties: {url: {type: string, description: Its page.}, settings: {$ref: "#/components/schemas/QualitySettings"}}}
    IterationSummary:
      allOf:
        - {$ref: "#/components/schemas/IterationHeader"}
        - {$ref: "#/components/schemas/QualityOutcome"}
        - {type: object, properties: {dimension_scores: {type: array, description: In scorecard order; null is not checked., items: {type: number, nullable: true}}}}
    Run:
      allOf:
        - {$ref: "#/components/schemas/RunRef"}
        - type: object
          required: [label, final]
          properties:
            service: {type: string}
            team: {type: string}
            iterations: {$ref: "#/components/schemas/Count"}
            created_at: {$ref: "#/components/schemas/Time"}
            updated_at: {$ref: "#/components/schemas/Time"}
            finished_at: {$ref: "#/components/schemas/Time"}
            finished_by: {type: string}
            label: {type: string}
            final: {description: The iteration that it stands at; null if all are withdrawn., nullable: true, allOf: [{$ref: "#/components/schemas/IterationSummary"}]}
    RunPage: {type: object, required: [runs, next], properties: {runs: {type: array, items: {$ref: "#/components/schemas/Run"}}, next: {$ref: "#/components/schemas/Next"}}}
    NewNote: {type: object, required: [text], properties: {text: {type: string, maxLength: 2000}}}
    Note: {type: object, properties: {id: {type: string}, after_iteration: {type: integer}, author: {type: string}, text: {type: string}, created_at: {$ref: "#/components/schemas/Time"}}}
    RunTimeline:
      type: object
      required: [run, iterations, notes, next]
      properties: {run: {$ref: "#/components/schemas/Run"}, iterations: {type: array, items: {$ref: "#/components/schemas/IterationSummary"}}, notes: {type: array, items: {$ref: "#/components/schemas/Note"}}, next: {$ref: "#/components/schemas/Next"}}
    Leaderboard:
      type: object
      required: [leaderboard]
      properties:
        leaderboard: {type: array, items: {type: object, properties: {rank: {type: integer}, name: {type: string}, runs: {$ref: "#/components/schemas/Count"}, successful: {$ref: "#/components/schemas/Count"}, average_score: {type: number}}}}
    QualityPreview:
      type: object
      required: [headline, iterations]
      properties:
        headline: {type: string}
        iterations: {type: array, items: {type: object, properties: {saved: {$ref: "#/components/schemas/IterationSummary"}, draft: {$ref: "#/components/schemas/QualityScorecard"}}}}
    Evidence:
      type: object
      properties:
        measurements: {$ref: "#/components/schemas/Measurements"}
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        notices: {$ref: "#/components/schemas/Texts"}
        lines:
          description: What a shard's Code coverage was counted from, so that shards merge by line. No reply repeats it.
          type: object
          properties:
            of_change: {type: boolean}
            commit: {type: string}
            files:
              description: By path. Each set is a bitmap in base64, with line n in bit n%8 of byte n/8.
              type: object
              additionalProperties:
                type: object
                properties: {executable: {type: string}, covered: {type: string}, changed: {type: string}, absent: {type: string, enum: [not_loaded, out_of_reach]}}
        tests:
          description: Every test that ran or was skipped, up to 500,000, for their history. No reply repeats it.
          type: array
          items:
            type: object
            required: [names, outcomes]
            properties:
              suite: {type: string, description: The endpoint that a finding of one of these tests has.}
              names: {type: array, items: {type: string}, description: The field of that finding.}
              outcomes: {type: string, description: "A letter for each name: p passed, f failed, s skipped, r passed on a retry."}
              ms: {type: array, items: {type: integer}, description: A duration for each name.}
    TestOutcome: {type: string, enum: [not_run, skipped, passed, retried, failed]}
    TestRun:
      type: object
      properties:
        report_id: {type: string}
        build: {type: string}
        branch: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        on_default_branch: {type: boolean}
    Test:
      description: What the newest 100 reports of a job, and its newest 50 on the default branch, show of a test.
      type: object
      required: [suite, name, job, runs, failures]
      properties:
        suite: {type: string}
        name: {type: string}
        job: {type: string}
        runs: {type: integer}
        failures: {type: integer}
        flaky_runs: {type: integer, description: "Its passes on a retry, and its failures on a commit that it also passed on."}
        builds_blocked: {type: integer, description: The commits that such a failure made Not ready.}
        steady_runs: {type: integer, description: Its latest runs in a row that passed at once.}
        on_default_branch:
          description: Its outcome on the newest build, the builds in a row that had it, the first of them, and the outcome before.
          type: object
          properties: {outcome: {$ref: "#/components/schemas/TestOutcome"}, builds: {type: integer}, since: {$ref: "#/components/schemas/TestRun"}, before: {$ref: "#/components/schemas/TestOutcome"}}
        ms: {type: integer, description: The median of its five latest passes on the default branch; 0 is not known.}
        earlier_ms: {type: integer, description: The same of its five oldest.}
    Steadiness:
      description: Of quarantined tests, the latest runs in a row that passed at once, and whether that is enough to let them out.
      type: object
      properties: {runs: {type: integer}, enough: {type: boolean}}
    TestPage: {type: object, required: [tests, next], properties: {tests: {type: array, items: {$ref: "#/components/schemas/Test"}}, next: {$ref: "#/components/schemas/Next"}}}
    TestDetail:
      allOf:
        - {$ref: "#/components/schemas/Test"}
        - type: object
          properties:
            history: {type: string}
            finding_key: {type: string, description: The key by which its failure is accepted.}
            accept_from: {type: string, description: "The newest graded report with that finding, unless the test is in quarantine or the caller may not accept it."}
            steadiness: {$ref: "#/components/schemas/Steadiness"}
            acceptances: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}
            points: {type: array, items: {allOf: [{$ref: "#/components/schemas/TestRun"}, {type: object, properties: {outcome: {$ref: "#/components/schemas/TestOutcome"}, ms: {type: integer}}}]}}
            messages: {type: array, items: {type: object, properties: {detail: {type: string}, count: {type: integer}, report_id: {type: string}}}}
    Source:
      description: A file that was read, and the families it fed.
      type: object
      required: [name, kind]
      properties:
        name: {type: string}
        kind: {type: string}
        bytes: {$ref: "#/components/schemas/Count"}
        families: {type: array, items: {$ref: "#/components/schemas/Family"}}
    Measurements:
      description: A family that is left out is n/a. One that is null, or does not say how much was measured, is refused.
      type: object
      properties:
        regression: {$ref: "#/components/schemas/Rate"}
        performance: {$ref: "#/components/schemas/Timing"}
        resilience: {$ref: "#/components/schemas/Rate"}
        spec_adherence: {$ref: "#/components/schemas/Rate"}
        security: {type: object, properties: {scanned: {$ref: "#/components/schemas/Count"}, findings: {$ref: "#/components/schemas/Findings"}}}
        mock_fidelity: {$ref: "#/components/schemas/Rate"}
        coverage: {$ref: "#/components/schemas/Rate"}
        runtime_health: {type: object, properties: {findings: {$ref: "#/components/schemas/Findings"}}}
        data_layer: {$ref: "#/components/schemas/Rate"}
        code_coverage: {$ref: "#/components/schemas/Rate"}
    Rate:
      description: The keys from `notes` on explain the measure and never move it; each list is cut to 5,000 rows.
      type: object
      properties:
        passed: {$ref: "#/components/schemas/Count"}
        total: {$ref: "#/components/schemas/Count"}
        parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
        findings: {$ref: "#/components/schemas/Findings"}
        left_out: {type: array, items: {$ref: "#/components/schemas/LeftOut"}}
        cause: {$ref: "#/components/schemas/Cause"}
        notes: {$ref: "#/components/schemas/Texts"}
        volatile: {type: array, items: {$ref: "#/components/schemas/Volatile"}}
        faults: {type: array, items: {$ref: "#/components/schemas/FaultOutcome"}}
        shapes: {type: array, items: {$ref: "#/components/schemas/Shape"}}
        production: {type: array, items: {$ref: "#/components/schemas/EndpointCalls"}}
        called: {type: array, items: {type: string}, description: The endpoints that this run called.}
        lines:
          description: Code coverage's files, the worst 500 first, and the whole project.
          type: object
          properties:
            of_change: {type: boolean, description: Whether the rate is that of the changed lines.}
            commit: {type: string, description: The commit that the lines are numbered by.}
            project: {$ref: "#/components/schemas/Part"}
            files:
              type: array
              items:
                type: object
                properties:
                  path: {type: string}
                  covered: {$ref: "#/components/schemas/Count"}
                  total: {$ref: "#/components/schemas/Count"}
                  not_measured: {type: boolean}
                  uncovered: {type: array, description: "The first 50 ranges, each a first and a last line.", items: {type: array, minItems: 2, maxItems: 2, items: {type: integer}}}
                  more_ranges: {$ref: "#/components/schemas/Count"}
        requests_read: {type: integer, format: int64, minimum: 0, description: "In the production logs, before any was left out."}
    Part:
      description: A share of a rate that must hold up on its own, such as tests, traffic or load. The parts add up to the rate.
      type: object
      properties:
        name: {type: string, maxLength: 100}
        passed: {$ref: "#/components/schemas/Count"}
        total: {$ref: "#/components/schemas/Count"}
    LeftOut:
      description: What the evidence held but the total does not, such as skipped tests.
      type: object
      required: [reason]
      properties:
        reason: {type: string, maxLength: 200}
        count: {$ref: "#/components/schemas/Count"}
    Volatile:
      description: A field whose values differed and passed, with the rule that let them.
      type: object
      properties: {endpoint: {type: string}, field: {type: string}, why: {type: string}, count: {type: integer}}
    FaultOutcome:
      description: The requests to one endpoint that met one fault in a dependency and ended one way.
      type: object
      properties: {endpoint: {type: string}, dependency: {type: string}, fault: {type: string}, handled: {type: boolean}, outcome: {type: string}, count: {type: integer}}
    Shape:
      description: The statements of one shape in the recording and in this run.
      type: object
      properties: {shape: {type: string}, recorded: {type: integer}, replayed: {type: integer}, errors: {type: integer}}
    EndpointCalls:
      description: An endpoint's share of production.
      type: object
      properties: {endpoint: {type: string}, calls: {type: integer}, exercised: {type: boolean}}
    Timing:
      type: object
      properties:
        transactions: {$ref: "#/components/schemas/Count"}
        no_response: {$ref: "#/components/schemas/Count"}
        latency_ms: {$ref: "#/components/schemas/Latency"}
        recorded_p99_ms: {type: number, minimum: 0}
        allowance_ms: {type: number, minimum: 0, description: How far chance may raise the p99 over the recorded one.}
        slower_allowance_ms: {type: number, minimum: 0, description: How far the slower endpoints raise it. It is allowed too once all of them are accepted.}
        findings: {$ref: "#/components/schemas/Findings"}
        notes: {$ref: "#/components/schemas/Texts"}
        endpoints: {type: array, items: {$ref: "#/components/schemas/EndpointTiming"}}
    EndpointTiming:
      type: object
      properties:
        endpoint: {type: string}
        transactions: {type: integer}
        no_response: {type: integer}
        latency_ms: {$ref: "#/components/schemas/Latency"}
        recorded_ms: {$ref: "#/components/schemas/Latency"}
    Latency:
      type: object
      properties: {p50: {type: number, minimum: 0}, p95: {type: number, minimum: 0}, p99: {type: number, minimum: 0}}
    Findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      required: [check]
      properties:
        key: {type: string, description: "Names the same fault on every report. The server sets it, whatever was sent."}
        history: {type: string, description: "What the server knew of a failed test when it graded the report, whatever was sent."}
        part: {type: string}
        check: {type: string}
        endpoint: {type: string}
        field: {type: string}
        severity: {type: string, enum: [low, medium, high, critical]}
        count: {$ref: "#/components/schemas/Count"}
        detail: {type: string}
        file: {type: string, description: "A source file that shows it: from the top of the repository if it was found there, else as a tool wrote it. No part of the key."}
        line: {type: integer, description: A line of that file.}
        recorded: {type: string, description: One value from the recording.}
        replayed: {type: string, description: The same value in this run.}
        traces: {type: array, items: {type: string}, writeOnly: true, description: Trace ids of the requests it hit. They become `related` and are not kept.}
        related: {type: array, items: {$ref: "#/components/schemas/Related"}}
        aliases: {type: array, items: {$ref: "#/components/schemas/Alias"}}
    Alias:
      description: Another name for some of a finding's units, under which they may have been accepted. A key that is left out is the finding's own.
      type: object
      properties:
        part: {type: string}
        check: {type: string}
        endpoint: {type: string}
        field: {type: string}
        severity: {type: string, enum: [low, medium, high, critical]}
        count: {$ref: "#/components/schemas/Count"}
    Related:
      description: A finding of another family that hit some of the same requests.
      type: object
      properties: {family: {$ref: "#/components/schemas/Family"}, key: {type: string}, title: {type: string}, requests: {type: integer}}

    # Reports
    Labels:
      type: object
      required: [service]
      properties:
        service: {$ref: "#/components/schemas/Name"}
        build: {$ref: "#/components/schemas/Label"}
        branch: {$ref: "#/components/schemas/Label"}
        commit: {$ref: "#/components/schemas/Label"}
        job: {$ref: "#/components/schemas/Label"}
        job_url: {type: string, maxLength: 2000, description: "The http or https address of the CI run. Without a pipeline, it stands for one."}
        pipeline: {type: string, maxLength: 200, description: The id of the CI run. All the results that it sends under one job count for their build.}
        leg: {type: string, maxLength: 200, description: "A part of the pipeline that can be retried alone: there, a result with another job_url replaces the earlier ones."}
    Target:
      type: object
      properties:
        base_branch: {type: string, maxLength: 200, description: The branch that a pull request targets. By default it is the default branch.}
        merge_base: {type: string, maxLength: 200, description: The commit of that branch which the tested code holds.}
    NewReport:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - {$ref: "#/components/schemas/Target"}
        - {$ref: "#/components/schemas/Evidence"}
        - type: object
          properties:
            started_at: {$ref: "#/components/schemas/Time"}
            rerun_of: {type: string, description: The id of the report of the same service that this one repeats.}
            grade: {type: boolean, default: true, description: False stores the measurements without grading them.}
            run_key: {type: string, maxLength: 200, description: "What the shards of one report share. It goes with `shard`, `shard_count` and measurements."}
            shard: {type: integer, minimum: 1, maximum: 500, description: "Which shard this is. Sent again, it replaces itself. If it has the same `pipeline`, and no `leg` or `rerun_of`, it is another leg's and goes to a report of its own."}
            shard_count: {type: integer, minimum: 1, maximum: 500, description: The report is graded when this many have arrived.}
    Upload:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - {$ref: "#/components/schemas/Target"}
        - type: object
          required: [evidence]
          properties:
            evidence: {type: array, minItems: 1, items: {type: string, format: binary}}
            recording: {type: array, items: {type: string, format: binary}}
            noise: {type: array, items: {type: string, format: binary}}
            production: {type: array, items: {type: string, format: binary}}
            spec: {type: string, format: binary}
            workload: {type: string}
            diff: {type: string, format: binary, description: "A unified diff, whose lines Code coverage counts."}
            exit_code: {type: integer, description: "That of the test command. One that the results do not explain is a suite_error."}
    Finish:
      description: Measurements go with completed, and only with it.
      allOf:
        - {$ref: "#/components/schemas/Evidence"}
        - type: object
          required: [status]
          properties:
            status: {type: string, enum: [completed, error, canceled]}
            error: {type: string, description: Why it did not complete.}
    Heartbeat: {type: object, properties: {progress: {$ref: "#/components/schemas/Progress"}}}
    Progress:
      type: object
      description: How far the replay of a running report is. With a total of 0 the stage has no count.
      properties:
        stage: {type: string, maxLength: 100}
        done: {type: integer, minimum: 0}
        total: {type: integer, minimum: 0}
    Withdraw: {type: object, required: [reason], properties: {reason: {type: string, maxLength: 500}}}
    Header:
      allOf:
        - {$ref: "#/components/schemas/Labels"}
        - {$ref: "#/components/schemas/Target"}
        - type: object
          required: [id, status]
          properties:
            id: {type: string}
            status: {type: string, enum: [running, completed, error, canceled]}
            started_at: {$ref: "#/components/schemas/Time"}
            created_at: {$ref: "#/components/schemas/Time"}
            rerun_of: {type: string}
            submitted_by: {type: string}
            config: {$ref: "#/components/schemas/ConfigRef"}
            withdrawn: {type: object, properties: {at: {$ref: "#/components/schemas/Time"}, by: {type: string}, reason: {type: string}}}
    Report:
      allOf:
        - {$ref: "#/components/schemas/Header"}
        - {$ref: "#/components/schemas/Evidence"}
        - type: object
          required: [url, readiness, notices]
          properties:
            url: {type: string, description: Its page.}
            progress: {$ref: "#/components/schemas/Progress"}
            readiness: {$ref: "#/components/schemas/Readiness"}
            shards: {$ref: "#/components/schemas/Shards"}
            new_findings: {$ref: "#/components/schemas/NewFindings"}
    Shards:
      type: object
      required: [run_key, count, arrived]
      properties:
        run_key: {type: string}
        count: {type: integer}
        arrived: {type: array, items: {type: object, required: [number, at], properties: {number: {type: integer}, at: {$ref: "#/components/schemas/Time"}}}}
    NewFindings:
      description: The open findings that its base lacked. Absent if there is none, and in lists.
      type: object
      required: [count, first]
      properties:
        count: {type: integer}
        first:
          type: array
          maxItems: 10
          items: {type: object, required: [family, finding], properties: {check: {type: string}, endpoint: {type: string}, field: {type: string}, family: {$ref: "#/components/schemas/Family"}, finding: {$ref: "#/components/schemas/Finding"}}}
    ReportPage:
      type: object
      required: [reports, next]
      properties: {reports: {type: array, items: {$ref: "#/components/schemas/Report"}}, next: {$ref: "#/components/schemas/Next"}}
    ReportRef: {type: object, required: [id], properties: {id: {type: string}, started_at: {$ref: "#/components/schemas/Time"}}}
    Readiness:
      description: With no grade, only the verdict and the summary. Where no blocking family has a letter, all is there and the verdict is not_graded.
      type: object
      required: [verdict, summary]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        summary: {type: string}
        frozen_note: {type: string, description: Why the verdict has not followed an acceptance.}
        score: {$ref: "#/components/schemas/Score"}
        score_without_acceptances: {$ref: "#/components/schemas/Score"}
        confidence: {$ref: "#/components/schemas/Confidence"}
        families: {type: array, minItems: 10, maxItems: 11, items: {$ref: "#/components/schemas/FamilyGrade"}}
        previous: {$ref: "#/components/schemas/ReportRef"}
        caveats: {type: array, items: {$ref: "#/components/schemas/Caveat"}}
        path_to_ready: {type: array, items: {$ref: "#/components/schemas/Shortfall"}}
        worth_knowing: {type: array, items: {$ref: "#/components/schemas/Shortfall"}}
    Confidence:
      type: object
      required: [value, mock_fidelity, coverage, rerun_agreement, runs]
      properties:
        value: {type: number}
        mock_fidelity: {type: number}
        coverage: {type: number}
        rerun_agreement: {type: number}
        runs: {type: integer}
        disagreed: {type: array, items: {$ref: "#/components/schemas/Family"}}
    Letters:
      type: object
      required: [family, letter, letter_without_acceptances, role, floor]
      properties:
        family: {$ref: "#/components/schemas/Family"}
        letter: {$ref: "#/components/schemas/Letter"}
        letter_without_acceptances: {$ref: "#/components/schemas/Letter"}
        role: {$ref: "#/components/schemas/FamilyRole"}
        floor: {$ref: "#/components/schemas/Floor"}
        value: {type: number, description: "The measure in the unit of the rungs, for a family that has rungs."}
        project: {type: number, description: "For Code coverage, the percent of all lines that are covered."}
    Mark:
      allOf:
        - {$ref: "#/components/schemas/Letters"}
        - type: object
          properties:
            floor_value: {type: number, description: The floor's rung.}
    FamilyGrade:
      allOf:
        - {$ref: "#/components/schemas/Letters"}
        - type: object
          required: [weight, measured, threshold, held_for]
          properties:
            weight: {type: number}
            measured: {type: string, description: "The measure in words; for n/a, what is missing."}
            threshold: {type: string}
            rungs: {type: array, minItems: 4, maxItems: 4, items: {type: number}, description: "The boundaries of A, B, C and D, in percent."}
            cause: {$ref: "#/components/schemas/Cause"}
            held_for: {type: integer, description: For how many reports it has had this letter.}
            held_since: {$ref: "#/components/schemas/ReportRef"}
            findings: {type: integer}
            accepted: {type: integer}
    Caveat:
      description: Something that the verdict does not vouch for.
      type: object
      required: [kind, family, text]
      properties:
        kind: {type: string, enum: [not_checked, lost_evidence, not_counted, open_failures, accepted, left_out]}
        family: {$ref: "#/components/schemas/Family"}
        text: {type: string}
    Cited:
      description: The weightiest few findings, and how many more there are.
      type: object
      properties:
        findings: {type: array, items: {$ref: "#/components/schemas/Citation"}}
        more_findings: {type: integer}
    Citation:
      type: object
      required: [key, check, title, count]
      properties: {key: {type: string}, check: {type: string}, title: {type: string}, count: {type: integer}, detail: {type: string}, history: {type: string}, was: {type: integer}}
    Shortfall:
      description: "A family below its floor: a blocking one in path_to_ready, an advisory one in worth_knowing."
      allOf:
        - {$ref: "#/components/schemas/Cited"}
        - type: object
          required: [family, letter, floor, measured, needs]
          properties:
            family: {$ref: "#/components/schemas/Family"}
            letter: {$ref: "#/components/schemas/Letter"}
            floor: {$ref: "#/components/schemas/Floor"}
            measured: {type: string}
            needs: {type: string}
            fix: {type: string}
    Summary:
      allOf:
        - {$ref: "#/components/schemas/Header"}
        - type: object
          required: [verdict, summary, frozen, score, confidence, families]
          properties:
            verdict: {$ref: "#/components/schemas/Verdict"}
            summary: {type: string}
            frozen: {type: boolean, description: "An acceptance was made from it, and it stays Not ready."}
            score: {$ref: "#/components/schemas/Score"}
            confidence: {type: number}
            families: {type: array, items: {$ref: "#/components/schemas/Mark"}}
    GradeList: {type: object, required: [grades], properties: {grades: {type: array, items: {$ref: "#/components/schemas/Grade"}}}}
    Grade:
      type: object
      required: [id, number, created_at, author, cause, score, families]
      properties:
        id: {type: string}
        number: {type: integer}
        created_at: {$ref: "#/components/schemas/Time"}
        author: {type: string}
        cause: {type: string, description: What led to this grade.}
        score: {$ref: "#/components/schemas/Score"}
        families: {type: array, items: {$ref: "#/components/schemas/Mark"}}
    FamilyDetail:
      type: object
      required: [grade, explanation, steps, counts, findings, next, accepted, history]
      properties:
        grade: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/FamilyGrade"}]}
        explanation: {$ref: "#/components/schemas/Texts"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        compared_with: {type: string, description: The id of the report that new and gone refer to.}
        counts: {type: object, properties: {new: {type: integer}, still_there: {type: integer}, accepted: {type: integer}, gone: {type: integer}}}
        findings: {type: array, items: {$ref: "#/components/schemas/MarkedFinding"}}
        next: {$ref: "#/components/schemas/Next"}
        accepted: {type: array, items: {$ref: "#/components/schemas/AcceptedGroup"}}
        accepted_next: {type: string, description: "Set if `accepted`, which holds up to 50, has another page."}
        history: {type: array, items: {$ref: "#/components/schemas/Summary"}}
    Step:
      description: What would raise a family to a letter.
      allOf: [{$ref: "#/components/schemas/Cited"}, {type: object, required: [to], properties: {to: {$ref: "#/components/schemas/Letter"}, needs: {type: string}, fix: {type: string}}}]
    MarkedFinding:
      type: object
      required: [finding, new]
      properties:
        finding: {$ref: "#/components/schemas/Finding"}
        new: {type: boolean}
        accepted: {type: object, properties: {acceptance_id: {type: string}, count_when_accepted: {type: integer}}}
    AcceptedGroup:
      description: An acceptance, how many findings it covered, and the weightiest few.
      type: object
      required: [acceptance, count, findings]
      properties:
        acceptance: {$ref: "#/components/schemas/Acceptance"}
        count: {type: integer}
        findings: {type: array, items: {$ref: "#/components/schemas/MarkedFinding"}}
    Comparison:
      description: The reports have no measurements.
      type: object
      required: [from, to, why, config_changes, findings, acceptances_started, acceptances_stopped]
      properties:
        from: {$ref: "#/components/schemas/Report"}
        to: {$ref: "#/components/schemas/Report"}
        why:
          type: object
          properties: {factors: {type: array, items: {type: string, enum: [results, config, acceptances]}}, sentence: {type: string}}
        config_changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        findings:
          type: array
          items:
            description: "`not_measured` are findings of `from` that `to` did not look for, and `newly_measured` the reverse."
            type: object
            properties:
              family: {$ref: "#/components/schemas/Family"}
              new: {$ref: "#/components/schemas/Cited"}
              gone: {$ref: "#/components/schemas/Cited"}
              grew: {$ref: "#/components/schemas/Cited"}
              shrank: {$ref: "#/components/schemas/Cited"}
              not_measured: {$ref: "#/components/schemas/Cited"}
              newly_measured: {$ref: "#/components/schemas/Cited"}
        acceptances_started: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}
        acceptances_stopped: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}

    # Acceptances
    AcceptanceKind:
      description: >-
        The findings named; one field on any endpoint; one check on one endpoint; everything of a family under a path glob;
        or exactly the findings that the report has.
      type: string
      enum: [finding, field, check, glob, baseline]
    DraftAcceptance:
      description: Without a kind, it is `finding`. `family` is required for a glob and optional for a baseline.
      type: object
      properties:
        kind: {$ref: "#/components/schemas/AcceptanceKind"}
        finding: {type: string, description: "A key. With the kinds field and check, the example to go by."}
        findings: {type: array, maxItems: 200, items: {type: string}, description: "More keys, all of one family."}
        family: {$ref: "#/components/schemas/Family"}
        glob: {type: string, maxLength: 500, description: "A path in which * stands for one segment, and a last ** for the rest."}
        owner: {type: string, maxLength: 200}
        reason: {type: string, maxLength: 2000}
        until: {$ref: "#/components/schemas/Day"}
        this_build_only: {type: boolean}
    NewAcceptance:
      allOf: [{$ref: "#/components/schemas/DraftAcceptance"}, {required: [owner, reason, until]}]
    Extension: {type: object, required: [until], properties: {until: {$ref: "#/components/schemas/Day"}}}
    Match:
      description: What an acceptance covers. A baseline of every family has no family.
      type: object
      required: [kind, title]
      properties:
        kind: {$ref: "#/components/schemas/AcceptanceKind"}
        family: {$ref: "#/components/schemas/Family"}
        title: {type: string}
        check: {type: string}
        endpoint: {type: string}
        field: {type: string}
        glob: {type: string}
        severity: {type: string, enum: [low, medium, high, critical], description: "The worst Security finding it covered when it was made. It covers none that is worse."}
        counts: {type: object, additionalProperties: {type: integer}, description: "By key, the count of each finding it covered when it was made."}
    Acceptance:
      description: It is in effect through the day `until`, unless it is reopened.
      allOf:
        - {$ref: "#/components/schemas/Match"}
        - type: object
          required: [id, service, owner, reason, until, author, report_id, created_at, this_build_only, build]
          properties:
            id: {type: string}
            service: {type: string}
            owner: {type: string}
            reason: {type: string}
            until: {$ref: "#/components/schemas/Day"}
            author: {type: string}
            report_id: {type: string}
            created_at: {$ref: "#/components/schemas/Time"}
            this_build_only: {type: boolean}
            build: {type: string}
            reopened_at: {$ref: "#/components/schemas/Time"}
            reopened_by: {type: string}
    OneAcceptance: {type: object, required: [acceptance], properties: {acceptance: {$ref: "#/components/schemas/Acceptance"}}}
    Accepted:
      allOf: [{$ref: "#/components/schemas/OneAcceptance"}, {type: object, required: [report], properties: {report: {$ref: "#/components/schemas/Report"}}}]
    LedgerEntry:
      allOf:
        - {$ref: "#/components/schemas/Acceptance"}
        - type: object
          properties:
            unmatched_on: {type: string, description: "The id of the latest report, if the acceptance matched nothing there."}
            steadiness: {$ref: "#/components/schemas/Steadiness"}
            turns_verdict: {type: boolean, description: "The service's forecast turns Not ready because it ends."}
    AcceptancePage:
      type: object
      required: [acceptances, next]
      properties: {acceptances: {type: array, items: {$ref: "#/components/schemas/LedgerEntry"}}, next: {$ref: "#/components/schemas/Next"}}
    Effect:
      description: "`after` is the report with the acceptance; `next_verdict` is what the same results would get if sent again."
      type: object
      required: [covers, findings, after, next_verdict, policy]
      properties:
        covers: {$ref: "#/components/schemas/Match"}
        findings: {$ref: "#/components/schemas/Cited"}
        after: {$ref: "#/components/schemas/Readiness"}
        next_verdict: {$ref: "#/components/schemas/Verdict"}
        policy: {$ref: "#/components/schemas/Policy"}

    # Services
    NewService:
      type: object
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        config: {$ref: "#/components/schemas/Name"}
        team: {type: string, maxLength: 100}
        default_branch: {$ref: "#/components/schemas/Label"}
    ServiceChange:
      type: object
      properties:
        team: {type: string, maxLength: 100}
        name: {$ref: "#/components/schemas/Name"}
        config: {$ref: "#/components/schemas/Name"}
        default_branch: {$ref: "#/components/schemas/Label"}
        archived: {type: boolean}
        public_badge: {type: boolean}
    Service:
      allOf: [{$ref: "#/components/schemas/ServiceChange"}, {type: object, required: [name, config, default_branch, archived, public_badge]}]
    Standing:
      description: >-
        `release` is the newest build of the default branch. `latest` is its report that most needs a look, under
        the build's verdict; for a build with no report it has an empty id.
      allOf:
        - {$ref: "#/components/schemas/Service"}
        - type: object
          required: [release, latest, forecast]
          properties:
            release: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/BuildDecision"}]}
            latest: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/Summary"}]}
            forecast: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/Forecast"}]}
    ServiceList: {type: object, required: [services], properties: {services: {type: array, items: {$ref: "#/components/schemas/Standing"}}, next: {$ref: "#/components/schemas/Next"}}}
    Forecast:
      description: What the latest results would get today, and when acceptances end.
      type: object
      required: [report_id, today, sentence]
      properties:
        report_id: {type: string}
        today: {$ref: "#/components/schemas/Verdict"}
        not_ready_from: {$ref: "#/components/schemas/Time"}
        acceptances_ending: {type: integer}
        sentence: {type: string}
    Trend:
      type: object
      required: [standing, headline, reports, events, cut]
      properties:
        standing: {$ref: "#/components/schemas/Standing"}
        headline: {type: string}
        reports: {type: array, items: {$ref: "#/components/schemas/Summary"}, description: Oldest first.}
        events: {type: array, items: {$ref: "#/components/schemas/TrendEvent"}}
        cut: {type: boolean, description: The range holds older reports than these.}
    TrendEvent:
      type: object
      required: [number, report_id, kind, text]
      properties: {number: {type: integer}, report_id: {type: string}, kind: {type: string, enum: [config, acceptance, build]}, text: {type: string}}
    Rules:
      type: object
      required: [exists, config]
      properties:
        exists: {type: boolean}
        default_branch: {type: string}
        config: {$ref: "#/components/schemas/StoredConfig"}
        spec: {type: object, nullable: true, properties: {hash: {type: string}, content: {type: string, format: byte}}}
        production: {type: object, nullable: true, description: Null if none was ever sent., properties: {days: {$ref: "#/components/schemas/ProductionDays"}}}
    ScorecardName: {type: string, enum: [readiness, quality, rollout]}
    Decision:
      type: object
      required: [verdict, summary, results, missing]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        summary: {type: string}
        missing: {type: array, items: {$ref: "#/components/schemas/ScorecardName"}}
        waiting_for: {type: array, items: {$ref: "#/components/schemas/Expectation"}}
        results:
          description: Those that count, the worst first.
          type: array
          items:
            type: object
            properties:
              scorecard: {$ref: "#/components/schemas/ScorecardName"}
              job: {type: string}
              id: {type: string}
              created_at: {$ref: "#/components/schemas/Time"}
              label: {type: string}
              counts_as: {$ref: "#/components/schemas/Verdict"}
              neutral: {type: boolean, description: "No blocking family has a letter, so it neither passes the build nor holds it back."}
              reason: {type: string}
    Release:
      allOf:
        - {$ref: "#/components/schemas/Decision"}
        - type: object
          properties:
            service: {type: string}
            build: {type: string}
            url: {type: string}
            causes:
              description: Up to 100 things that failed in the results that hold the build back.
              type: array
              items:
                type: object
                properties:
                  result_id: {type: string}
                  headline: {type: string}
                  fix: {type: string}
                  findings:
                    type: array
                    items:
                      type: object
                      properties: {key: {type: string}, check: {type: string}, title: {type: string}, count: {type: integer}, detail: {type: string}}
                  more_findings: {type: integer}
            findings:
              description: On request, each report's findings that are not accepted. It lists up to 20 new ones and 20 others, and the build 200.
              type: array
              items:
                type: object
                properties:
                  result_id: {type: string}
                  url: {type: string}
                  base: {type: object, description: "Absent if the report has none, and then no finding is new.", properties: {build: {type: string}, branch: {type: string}}}
                  new: {type: integer, description: How many the base lacks.}
                  other: {type: integer, description: "How many others Regression, the blocking families and, with no base, Code coverage have."}
                  code_coverage: {type: string, description: "What that family measured, if the report has it."}
                  first:
                    type: array
                    items:
                      type: object
                      properties: {family: {$ref: "#/components/schemas/Family"}, blocking: {type: boolean}, new: {type: boolean}, url: {type: string}, finding: {$ref: "#/components/schemas/Finding"}}
            replaced:
              description: Up to 100 results that no longer count, the newest first.
              type: array
              items:
                allOf:
                  - {$ref: "#/components/schemas/Labels"}
                  - type: object
                    properties:
                      scorecard: {$ref: "#/components/schemas/ScorecardName"}
                      id: {type: string}
                      run: {type: string}
                      rerun_of: {type: string}
                      created_at: {$ref: "#/components/schemas/Time"}
                      counts_as: {$ref: "#/components/schemas/Verdict"}
                      replaced_by: {type: string}
    ReleaseList:
      type: object
      required: [releases]
      properties:
        releases: {type: array, items: {$ref: "#/components/schemas/BuildDecision"}}
        next: {$ref: "#/components/schemas/Next"}
    BuildDecision:
      type: object
      properties:
        build: {type: string}
        branch: {type: string}
        commit: {type: string}
        first_seen_at: {$ref: "#/components/schemas/Time"}
        decision: {$ref: "#/components/schemas/Decision"}
    JobKey:
      type: object
      required: [scorecard]
      properties:
        scorecard: {$ref: "#/components/schemas/ScorecardName"}
        job: {type: string}
        on_default_branch: {type: boolean}
    JobDecision:
      allOf: [{$ref: "#/components/schemas/JobKey"}, {type: object, required: [action], properties: {action: {type: string, enum: [retire, make_optional, make_expected]}}}]
    JobList:
      type: object
      required: [jobs]
      properties:
        jobs:
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/JobKey"}
              - type: object
                properties:
                  regular_from: {type: string, format: date-time, description: When the first of two builds in a row that it reported on was first seen.}
                  failing_from: {type: string, format: date-time, description: The same of the build since which its latest result on the default branch does not pass.}
                  failing_families: {type: array, items: {$ref: "#/components/schemas/Family"}}
                  optional: {type: boolean}
                  retired_at: {$ref: "#/components/schemas/Time"}
                  decided_by: {type: string}
    Expectation:
      description: A job, or without one a family's letter, that a build has no verdict without.
      type: object
      properties:
        why: {type: string, enum: [required, failing, regular]}
        scorecard: {$ref: "#/components/schemas/ScorecardName"}
        job: {type: string}
        families: {type: array, items: {$ref: "#/components/schemas/Family"}}
        not_neutral: {type: boolean, description: "The job has graded a blocking family on earlier builds, so neutral reports will not do."}
    ReleaseBundle:
      description: The file that shipgrade verify reads.
      type: object
      properties:
        release_bundle: {type: integer, description: The version of this layout.}
        written_by: {type: string}
        sha256: {type: string, description: The checksum of every other value in the canonical form of RFC 8785.}
        created_at: {$ref: "#/components/schemas/Time"}
        decision: {$ref: "#/components/schemas/Decision"}
        service: {type: string}
        build: {type: string}
        config: {$ref: "#/components/schemas/ConfigRef"}
        default_branch: {type: string}
        required: {type: array, items: {$ref: "#/components/schemas/ScorecardName"}}
        expected: {type: array, items: {$ref: "#/components/schemas/Expectation"}}
        readiness:
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Report"}
              - {type: object, properties: {basis: {description: What its grade took besides its measurements., additionalProperties: {}}}}
        quality: {type: array, items: {description: An iteration with its evidence and settings.}}
        rollout: {type: array, items: {description: A result with its evidence and settings.}}
    Spec:
      type: object
      properties:
        hash: {type: string}
        in_use: {type: boolean}
        attached_at: {type: string, format: date-time}
        attached_by: {type: string}
        title: {type: string}
        version: {type: string}
        openapi: {type: string}
        operations: {type: integer}
        notices: {type: array, items: {type: string}}
    SpecList: {type: object, required: [specs], properties: {specs: {type: array, items: {$ref: "#/components/schemas/Spec"}}}}
    Production: {type: object, required: [days], properties: {days: {$ref: "#/components/schemas/ProductionDays"}}}
    Traffic:
      type: object
      properties:
        window_days: {type: integer}
        last_day: {type: string, description: "The latest day with counts, in the window or not; empty if there is none."}
        days: {$ref: "#/components/schemas/ProductionDays"}
    ProductionDays:
      type: array
      items:
        type: object
        required: [day, log, calls]
        properties:
          day: {type: string, format: date}
          log: {type: string, description: Tells apart the logs of one day.}
          not_http: {type: integer}
          calls:
            type: array
            items: {type: object, properties: {method: {type: string}, path: {type: string}, status: {type: integer}, count: {type: integer, minimum: 1}}}

    # Test configs
    Config:
      description: Every key is optional, and one that is left out has its default.
      type: object
      properties:
        readiness:
          type: object
          properties:
            families: {type: object, additionalProperties: {$ref: "#/components/schemas/FamilyConfig"}, description: By the family's name.}
            any_failure_blocks: {type: array, maxItems: 100, items: {type: string}, default: [tests], description: The parts of Regression in which an open failure caps the letter at C.}
            max_missing_tests_pct: {type: number, minimum: 0, maximum: 100, default: 10, description: The share of the base's tests that may be deleted or skipped.}
            latency_goal_ms: {$ref: "#/components/schemas/Latency"}
            trend_window_days: {type: integer, minimum: 1, maximum: 3650}
            trend_across_builds: {type: boolean}
            coverage_window_days: {type: integer, minimum: 1, maximum: 90}
            acceptance_policy: {$ref: "#/components/schemas/Policy"}
        gate:
          type: object
          properties:
            require_readiness: {type: boolean}
            require_quality: {type: boolean}
            require_rollout: {type: boolean}
            required_jobs: {type: array, maxItems: 500, items: {type: string}}
            required_families: {type: array, items: {$ref: "#/components/schemas/Family"}}
        collection: {$ref: "#/components/schemas/Collection"}
        replay: {$ref: "#/components/schemas/Replay"}
        quality: {$ref: "#/components/schemas/QualitySettings"}
        rollout:
          type: object
          properties:
            min_shadow_scenarios: {type: integer, minimum: 0}
            min_match_ratio: {type: number, minimum: 0, maximum: 1}
            require_benchmark_pass: {type: boolean}
            max_slowdown_pct: {type: number, minimum: 0, maximum: 1000000}
    FamilyConfig:
      type: object
      properties:
        role: {$ref: "#/components/schemas/FamilyRole"}
        floor: {$ref: "#/components/schemas/Floor"}
        weight: {type: number, minimum: 0, maximum: 1000000}
        required: {type: boolean, description: "If the family is n/a, the report is Not graded."}
        boundaries: {type: object, description: "The rungs, in percent.", properties: {a: {type: number}, b: {type: number}, c: {type: number}, d: {type: number}}}
    Policy:
      type: object
      properties:
        max_days: {type: integer, minimum: 1, maximum: 3650, default: 90}
        admins_only: {type: boolean, default: false}
        wildcards: {type: boolean, default: true}
        baselines: {type: boolean, default: true}
    Collection:
      description: How evidence becomes measurements. No preview can show its effect.
      type: object
      properties:
        ignored_files: {type: array, items: {type: string}, description: Globs of repository paths that Code coverage leaves out.}
        merge_retries: {type: boolean, description: "A test that fails, then passes under the same name, is one flaky pass."}
        ignored_paths: {type: array, maxItems: 1000, items: {type: string}, description: "JSON paths that may differ: `$.uptime`, or `GET /health $.uptime`."}
        ignore_array_order: {type: boolean}
        strict: {type: boolean, description: A response fails if it has a field that the recording lacks.}
        endpoint_templates: {type: array, maxItems: 1000, items: {type: string}, description: "Names for endpoints where no spec gives one: `/files/{name}`."}
        dependencies: {type: object, additionalProperties: {$ref: "#/components/schemas/Name"}, description: "Names by host, with or without its port. Calls to these are outbound."}
        max_retries: {type: integer, minimum: 0, maximum: 1000, default: 3, description: The extra attempts that a faulted request may make.}
        delay_factor: {type: number, minimum: 1, maximum: 1000, default: 2, description: "Times an injected delay, how much slower a request may be."}
        recovery_seconds: {type: integer, minimum: 1, maximum: 3600, default: 30, description: How long after its last fault an endpoint has to answer below 500.}
    Replay:
      description: What `shipgrade replay` does. No preview can show its effect.
      type: object
      properties:
        chaos: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/ChaosRule"}, description: The first rule that fires on a mocked call changes it.}
        seed: {type: integer, minimum: 0, maximum: 1000000000, default: 0, description: Picks the calls of the rules that take a share.}
        passthrough: {type: array, maxItems: 1000, items: {type: string}, description: "Hosts, with or without a port, that get the calls which no mock matches."}
        auth_probe:
          description: Off unless a header or a cookie is named.
          type: object
          properties:
            header: {type: string, maxLength: 200}
            cookie: {type: string, maxLength: 200}
            allow_unsafe: {type: boolean, description: Also probe methods that may change data.}
    ChaosRule:
      type: object
      required: [fault]
      properties:
        dependency: {type: string, maxLength: 300, description: A name or a host; any if left out.}
        endpoint: {type: string, maxLength: 1000, description: "`POST /charges`, `/stock/{id}` or `/v1/**`; any if left out."}
        statement: {type: string, maxLength: 1000, description: "A part of an SQL statement's shape, such as `INSERT INTO orders`; not with `endpoint`."}
        fault: {type: string, enum: [status, delay, stall, reset, sqlstate]}
        sqlstate: {type: string, pattern: "^[0-9A-Z]{5}$", description: For the fault sqlstate; 40001 if left out.}
        status: {type: integer, minimum: 400, maximum: 599, description: For the fault status; 503 if left out.}
        delay_ms: {type: integer, minimum: 1, maximum: 600000, description: "The wait before the answer or the reset, or the longest that a stall lasts."}
        percent: {type: number, minimum: 0, maximum: 100, default: 100, description: The share of calls; more than 0.}
        after_calls: {type: integer, minimum: 0, maximum: 1000000000}
        for_calls: {type: integer, minimum: 1, maximum: 1000000000}
        after_seconds: {type: number, minimum: 0, maximum: 86400, description: From the first call that the rule matches.}
        for_seconds: {type: number, minimum: 0, maximum: 86400, description: More than 0.}
    ConfigDocument:
      description: A config, or what GET gave with edits. Of the keys that GET adds, only `version` and `name` are heeded.
      allOf:
        - {$ref: "#/components/schemas/Config"}
        - type: object
          properties:
            version: {type: integer, minimum: 0, description: "The version that was edited, or 0 if the config must not exist yet."}
            name: {type: string, description: "If it is another config's, `version` is passed over."}
            comment: {type: string, maxLength: 200, description: The new version's note.}
            author: {type: string}
            note: {type: string}
            created_at: {type: string}
            services: {$ref: "#/components/schemas/Texts"}
    NewConfig: {type: object, required: [name], properties: {name: {$ref: "#/components/schemas/Name"}, from: {type: string, description: The config to copy.}}}
    ConfigRef: {type: object, required: [name, version], properties: {name: {$ref: "#/components/schemas/Name"}, version: {type: integer}}}
    StoredConfig:
      allOf:
        - {$ref: "#/components/schemas/ConfigRef"}
        - {$ref: "#/components/schemas/Config"}
        - type: object
          required: [author, readiness]
          properties:
            author: {type: string}
            note: {type: string}
            created_at: {$ref: "#/components/schemas/Time"}
    ConfigInUse:
      allOf: [{$ref: "#/components/schemas/StoredConfig"}, {type: object, required: [services], properties: {services: {$ref: "#/components/schemas/Texts"}}}]
    ConfigList: {type: object, required: [configs], properties: {configs: {type: array, items: {$ref: "#/components/schemas/ConfigInUse"}}}}
    ConfigVersion:
      allOf:
        - {$ref: "#/components/schemas/StoredConfig"}
        - type: object
          required: [changes]
          properties:
            changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
    VersionPage:
      type: object
      required: [versions, next]
      properties: {versions: {type: array, items: {$ref: "#/components/schemas/ConfigVersion"}}, next: {$ref: "#/components/schemas/Next"}}
    Change: {type: object, required: [setting, from, to], properties: {setting: {type: string}, from: {type: string}, to: {type: string}}}
    Preview:
      type: object
      required: [headline, reports]
      properties:
        headline: {type: string}
        reports: {type: array, items: {$ref: "#/components/schemas/PreviewedReport"}}
    PreviewedReport:
      allOf:
        - {$ref: "#/components/schemas/Header"}
        - type: object
          required: [saved, draft, by_acceptance]
          properties:
            saved: {$ref: "#/components/schemas/Readiness"}
            draft: {$ref: "#/components/schemas/Readiness"}
            by_acceptance: {type: boolean, description: The verdicts differ only because the saved one is frozen.}
            flips: {type: boolean, description: "The draft gives it another outcome than the config's saved version does."}
            refused_for_lack_of: {type: string, description: "The goal's percentile, if a submit with the same evidence would be refused."}

    # Notices
    WebhookTerms:
      type: object
      required: [name]
      properties:
        name: {type: string, maxLength: 100}
        service: {type: string, description: Empty for every service.}
        verdict_changed: {type: boolean, default: true}
        acceptance_ending: {type: boolean, default: true}
    WebhookInput:
      allOf:
        - {$ref: "#/components/schemas/WebhookTerms"}
        - {type: object, required: [url], properties: {url: {type: string, maxLength: 2000, description: It is never shown again.}}}
    Webhook:
      allOf:
        - {$ref: "#/components/schemas/WebhookTerms"}
        - type: object
          required: [id, service, verdict_changed, acceptance_ending, created_by, created_at]
          properties: {id: {type: string}, created_by: {type: string}, created_at: {$ref: "#/components/schemas/Time"}}
    NewWebhook:
      allOf: [{$ref: "#/components/schemas/Webhook"}, {type: object, required: [secret], properties: {secret: {type: string}}}]
    WebhookState:
      allOf:
        - {$ref: "#/components/schemas/Webhook"}
        - type: object
          required: [last_delivery]
          properties:
            last_delivery: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/Delivery"}]}
            failing_delivery: {$ref: "#/components/schemas/Delivery"}
    WebhookList: {type: object, required: [webhooks], properties: {webhooks: {type: array, items: {$ref: "#/components/schemas/WebhookState"}}}}
    Delivery:
      type: object
      required: [id, number, event, headline, created_at, state, attempts, result, body]
      properties:
        id: {type: string, description: Sent as the Webhook-Id header.}
        number: {type: integer}
        event: {type: string, enum: [verdict_changed, acceptance_ending, test]}
        headline: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        state: {type: string, enum: [waiting, delivered, failed]}
        attempts: {type: integer}
        tried_at: {$ref: "#/components/schemas/Time"}
        due_at: {$ref: "#/components/schemas/Time"}
        result: {type: string, description: What came of the last attempt.}
        body: {type: string, description: The JSON as it is sent.}
    DeliveryPage:
      type: object
      required: [deliveries, next]
      properties: {deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}, next: {$ref: "#/components/schemas/Next"}}

    # Access
    NameAndRole: {type: object, required: [name, role], properties: {name: {type: string, maxLength: 100}, role: {$ref: "#/components/schemas/Role"}}}
    UserChange: {type: object, properties: {role: {$ref: "#/components/schemas/Role"}, disabled: {type: boolean}}}
    User:
      allOf:
        - {$ref: "#/components/schemas/NameAndRole"}
        - type: object
          required: [disabled, state, created_at]
          properties:
            disabled: {type: boolean}
            state: {type: string, enum: [invited, expired, active, unmapped, disabled]}
            issuer: {type: string, description: The identity provider of a person who signs on. A local account has none.}
            subject: {type: string, description: Who they are at that provider.}
            created_at: {$ref: "#/components/schemas/Time"}
    UserList: {type: object, required: [users], properties: {users: {type: array, items: {$ref: "#/components/schemas/User"}}}}
    Link: {type: object, required: [link], properties: {link: {type: string}}}
    PasswordChange:
      type: object
      required: [current_password, password]
      properties:
        current_password: {type: string, format: password}
        password: {type: string, format: password, minLength: 10, description: At most 72 bytes.}
    TokenInput:
      allOf:
        - {$ref: "#/components/schemas/NameAndRole"}
        - type: object
          properties:
            services:
              description: >-
                Limits the token to these services, whatever its role; none is every service. The name of another is then 403,
                an id of another 404, and lists leave the others out. People, tokens, webhooks and the audit log are 403.
              type: array
              maxItems: 100
              items: {$ref: "#/components/schemas/Name"}
    Token:
      allOf:
        - {$ref: "#/components/schemas/TokenInput"}
        - type: object
          required: [id, created_by, created_at]
          properties:
            id: {type: string}
            created_by: {type: string}
            created_at: {$ref: "#/components/schemas/Time"}
            prefix: {type: string, description: How its secret starts. Older tokens have none.}
            last_used_at: {$ref: "#/components/schemas/Time"}
            revoked_at: {$ref: "#/components/schemas/Time"}
    NewToken:
      allOf: [{$ref: "#/components/schemas/Token"}, {type: object, required: [token], properties: {token: {type: string}}}]
    TokenList: {type: object, required: [tokens], properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
    AuditEvent:
      type: object
      required: [number, at, actor, action, subject, detail]
      properties:
        number: {type: integer}
        at: {$ref: "#/components/schemas/Time"}
        actor: {type: string, description: 'A person, "token NAME", "command line" or "identity provider".'}
        action:
          type: string
          description: >-
            One of config.save; service.create and .change; spec.attach and .detach; run.finish; retention.drop;
            acceptance.create, .extend and .reopen; .withdraw and .restore of report, iteration and rollout; user.add
            and .change; password.reset and .set; token.create and .revoke; webhook.create, .test, .resend and .delete.
        subject: {type: string}
        detail: {type: string}
    AuditPage:
      type: object
      required: [events, next]
      properties: {events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}, next: {$ref: "#/components/schemas/Next"}}
