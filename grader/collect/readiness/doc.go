// Package readiness turns files into the measurements of a readiness report. It holds the table of collectors, how the
// test command's exit counts, and the small collectors: Spec adherence, Security, Mock fidelity, Data layer, and a
// team's own measurements. The others have packages beside it. Tests that go from files through the table are here.
package readiness
