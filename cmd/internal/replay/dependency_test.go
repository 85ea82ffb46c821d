package replay

import (
	"strconv"
	"strings"
	"testing"
)

func FuzzADependencyHasAPortAndAPlainOrigin(f *testing.F) {
	f.Add("payments=9001:https://pay.example.com:8443/")
	f.Add("db:1=0")
	f.Fuzz(func(t *testing.T, flag string) {
		list, err := ParseDependencies([]string{flag})
		if err != nil {
			return
		}
		if _, err := strconv.ParseUint(list[0].Port, 10, 16); err != nil || list[0].Name == "" {
			t.Errorf("got %+v", list[0])
		}
		if u := list[0].URL; u != nil && (u.User != nil || u.Path+u.RawQuery+u.Fragment != "" || u.Hostname() == "") {
			t.Errorf("%s is no origin", u)
		}
	})
}

func TestADatabasesURLIsAnAddressAndNoErrorQuotesIt(t *testing.T) {
	list, err := ParseDependencies([]string{"db=9001:postgresql://db.test/?sslmode=verify-full"})
	if err != nil || !list[0].IsDatabase() || list[0].URL.String() != "postgres://db.test:5432?sslmode=verify-full" {
		t.Errorf("got %v, %v", list, err)
	}
	for _, address := range []string{"postgres://ann:hunter2@db.test", "postgres://db.test/hunter2", "postgres://db.test?password=hunter2", "postgres://ann:hunter2%@db.test"} {
		if _, err := ParseDependencies([]string{"db=9001:" + address}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
