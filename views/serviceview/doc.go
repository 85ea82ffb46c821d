// Package serviceview renders the home page, which lists the services, and each service's own pages: its
// trend, releases, settings, badge, and reference (the spec and production traffic that it is held to).
package serviceview
