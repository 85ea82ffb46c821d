package replay

import (
	"strconv"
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
