package pipeline

// Commands are those that a CI job runs, in the order of the help.
type Commands struct {
	Grade      gradeCommand      `cmd:"" help:"Grade evidence here, with no server and no database."`
	Submit     submitCommand     `cmd:"" help:"Collect evidence here, and have a server grade and store it."`
	Rollout    rolloutCommand    `cmd:"" help:"Decide from shadow runs and benchmarks whether a candidate may replace its baseline."`
	Quality    qualityCommand    `cmd:"" help:"Score an iteration in the five Quality dimensions, here or on a server."`
	Record     recordCommand     `cmd:"" help:"Record a service's inbound and outbound calls as HAR, until interrupted."`
	Replay     replayCommand     `cmd:"" help:"Send a recording to a service, and grade how it answers."`
	Mock       mockCommand       `cmd:"" help:"Serve the dependencies of a recording, HTTP and PostgreSQL, until interrupted."`
	Production productionCommand `cmd:"" help:"Count the calls in production access logs, and send a server the counts alone."`
	Gate       gateCommand       `cmd:"" help:"Give one exit code for all of a build's stored results."`
	Verify     verifyCommand     `cmd:"" help:"Grade a release bundle again, with no server: 0 if it agrees with itself, 1 if not."`
	Config     configCommand     `cmd:"" help:"Read or save a server's test config, to keep it in git."`
}
