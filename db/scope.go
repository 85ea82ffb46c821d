package db

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// What a limited transaction refuses.
var (
	ErrOtherService = errors.New("the service is out of scope")
	ErrSharedConfig = errors.New("services that are out of scope use the config")
)

// A scope is the services that a transaction is limited to.
type scope struct {
	names []string // as given, some perhaps of no service yet
	ids   []string
}

// LimitTo hides every service but the named ones from the rest of the transaction, with all that
// belongs to it and the configs that only such services use. No name is no limit.
func (tx *Tx) LimitTo(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	s := &scope{names: names, ids: []string{""}} // SQL has no empty list
	for _, name := range names {
		service, err := tx.Service(ctx, name)
		if ignoreNotFound(err) != nil {
			return err
		}
		s.ids = append(s.ids, service.ID)
	}
	tx.scope = s
	return nil
}

// unlimited is the same transaction without its scope.
func (tx *Tx) unlimited() *Tx { return NewTx(tx.engine) }

// admits reports whether a name is in scope. ID is that of the service that has it, or empty.
func (s *scope) admits(name, id string) bool {
	if s == nil || id != "" {
		return s == nil || slices.Contains(s.ids, id)
	}
	return slices.ContainsFunc(s.names, func(own string) bool { return strings.EqualFold(own, name) })
}

var scopedTable = regexp.MustCompile(`\b(services|configs) [a-z]\b`)

// narrow puts into a query, in place of the tables of services and configs, their rows that are in
// scope. Whatever belongs to a service is found through a join with it, and so is hidden with it.
func (s *scope) narrow(from string, args []any) (string, []any) {
	if s == nil || !scopedTable.MatchString(from) {
		return from, args
	}
	c := conditions{args: slices.Clone(args)}
	c.in("id", s.ids)
	rows := map[string]string{
		"services": c.where(),
		"configs": ` WHERE name = '` + DefaultConfig + `' OR name IN (SELECT config_name FROM services` + c.where() + `)
			OR name NOT IN (SELECT config_name FROM services)`,
	}
	return scopedTable.ReplaceAllStringFunc(from, func(aliased string) string {
		table, alias, _ := strings.Cut(aliased, " ")
		return `(SELECT * FROM ` + table + rows[table] + `) ` + alias
	}), c.args
}

// refuseShared returns ErrSharedConfig if a config governs a service that is out of scope, as the
// default one governs every service to come.
func (tx *Tx) refuseShared(ctx context.Context, config string) error {
	if tx.scope == nil {
		return nil
	}
	users, err := values[string](ctx, tx, `SELECT id FROM services WHERE config_name = $1`, config)
	if config == DefaultConfig || slices.ContainsFunc(users, func(id string) bool { return !tx.scope.admits("", id) }) {
		return ErrSharedConfig
	}
	return err
}
