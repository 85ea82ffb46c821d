package admin

// Commands are those that run or administer a server, in the order of the help.
type Commands struct {
	Serve  serveCommand  `cmd:"" help:"Serve the dashboard and the API."`
	Demo   demoCommand   `cmd:"" help:"Serve sample history from a throwaway database, already signed in."`
	Backup backupCommand `cmd:"" help:"Write a consistent copy of a database, with or without a server running."`
	Copy   copyCommand   `cmd:"" help:"Copy a SQLite database, or a backup, into an empty PostgreSQL database."`
	Token  tokenCommand  `cmd:"" help:"Manage API tokens."`
	User   userCommand   `cmd:"" help:"Manage accounts."`
}
