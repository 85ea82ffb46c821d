// Package links builds every address of the server, for pages, redirects and the API. The origin and the
// base path come from the context, so that links work under a sub-path and behind a proxy.
package links
