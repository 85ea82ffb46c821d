// Package regression collects Regression from test results and from inbound calls, alone or against a recording, and
// compares the traffic of shadow runs by the same rules. A pass is one time that a replay goes through its recording.
package regression
