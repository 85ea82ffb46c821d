package postgres

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// The tags of the commands that open and close a transaction.
const tagBegin, tagCommit, tagRollback = "BEGIN", "COMMIT", "ROLLBACK"

// command is one of the commands in a statement, as far as its words tell.
type command struct {
	// text is its outline in lower case, with single spaces.
	text string
	// tag is its whole answer, if that is the same from any database.
	tag     string
	chatter bool
	// stays says that a transaction is open after this COMMIT or ROLLBACK.
	stays bool
}

var (
	// ownSetting is one that changes what the service may see or do, unlike a time zone or a time-out.
	ownSetting = regexp.MustCompile(`^set (?:session |local )?(?:role|authorization|constraints|"?\w+\.)`)
	// aboutServer asks after the server or its schema: a ping, a setting, or the catalog.
	aboutServer = regexp.MustCompile(`^select (?:(?:\?|(?:pg_catalog\.)?(?:version|current_schemas?|current_database|current_user|current_setting|pg_backend_pid|pg_is_in_recovery)` +
		`(?: ?\([^()]*\))?)(?: as \S+)?(?:, ?|$))+$|^(?:select|with) .*\bfrom (?:"?(?:pg_catalog|information_schema)"?\.|"?pg_(?:type|range|enum|namespace|class|attribute|settings|extension)\b)`)
	tagOfVerb = map[string]string{
		"begin": tagBegin, "start": tagBegin, "commit": tagCommit, "end": tagCommit, "rollback": tagRollback, "abort": tagRollback,
		"set": "SET", "reset": "RESET", "deallocate": "DEALLOCATE", "discard": "DISCARD ALL", "unlisten": "UNLISTEN",
	}
)

func commandsOf(outline string) (commands []command) {
	for part := range strings.SplitSeq(strings.ToLower(outline), ";") {
		words := strings.Fields(part)
		if len(words) == 0 {
			continue
		}
		c := command{text: strings.Join(words, " "), tag: tagOfVerb[words[0]]}
		switch {
		case c.tag != "" && slices.Contains(words, "prepared"), ownSetting.MatchString(c.text):
			c.tag = ""
		case c.tag == tagRollback && slices.Contains(words, "to"):
			c.stays = true
		case c.text == "close all":
			c.tag, c.chatter = "CLOSE CURSOR ALL", true
		default:
			c.stays = strings.HasSuffix(c.text, " and chain")
			c.chatter = c.tag != "" || words[0] == "show" || c.text == "select pg_advisory_unlock_all()" || aboutServer.MatchString(c.text)
		}
		commands = append(commands, c)
	}
	return commands
}

func (c command) ends() bool { return c.tag == tagCommit || c.tag == tagRollback }

// stockAnswer returns what any database would answer, or nil if it takes a recording to know.
func stockAnswer(sql string, commands []command, settings map[string]string) (results []evidence.SQLResult) {
	if len(commands) == 0 {
		return []evidence.SQLResult{{}}
	}
	one := func(name string, oid uint32, size int16, value, tag string) evidence.SQLResult {
		return evidence.SQLResult{Columns: []evidence.SQLColumn{{Name: name, Type: oid, Size: size, Modifier: -1}}, Rows: [][]evidence.SQLValue{{&value}}, Tag: tag}
	}
	for _, c := range commands {
		switch setting := settingNamed(settings, strings.TrimPrefix(c.text, "show ")); {
		case c.tag != "":
			results = append(results, evidence.SQLResult{Tag: c.tag})
		case setting != "":
			results = append(results, one(setting, pgtype.TextOID, -1, settings[setting], "SHOW"))
		case c.text == "select version()", c.text == "select pg_catalog.version()":
			results = append(results, one("version", pgtype.TextOID, -1, "PostgreSQL "+settings["server_version"], "SELECT 1"))
		case c.text == "select ?" && selectsOne(sql):
			results = append(results, one("?column?", pgtype.Int4OID, 4, "1", "SELECT 1"))
		default:
			return nil
		}
	}
	return results
}

func selectsOne(sql string) bool {
	_, values := sqlshape.Split(sql)
	return len(values) == 1 && values[0].Text == "1"
}

func settingNamed(settings map[string]string, name string) string {
	for known := range settings {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return ""
}
