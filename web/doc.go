// Package web serves Shipgrade's pages and mounts its API. A handler reads the request, calls a workflow
// under web/app and renders the result with a package under views; it holds no rule of its own.
//
// routes.go lists every page and form. A request passes through observe, mount, guard and intake before its
// handler. A refusal is an error that the person can mend or wait out, so its form is shown again with the
// reason. Any other error goes to handleError.
package web
