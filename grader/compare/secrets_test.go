package compare

import (
	"strings"
	"testing"
)

func TestAShownValueHoldsNoSecret(t *testing.T) {
	for _, line := range []string{
		`GET /x => 200 {"pin":"#"}`,
		`GET /x => 200 {"recovery_codes":["#"]}`,
		`GET /x => 200 {"access":"xK9q#Zp2w"}`,
		`GET /x => 200 [{"name":"DB_PASSWORD","value":"#"}]`,
		`GET /x | X-Api-Key: # => 200 {"got":"#"}`,
		`GET /x | Cookie: s=# => 200 you are #`,
	} {
		differences := runs("", each(line, 481516), each(line, 271828), "").results(t)[0].Differences
		if len(differences) != 1 || differences[0].Check == CheckNoPartner {
			t.Fatalf("%s gives %v", line, differences)
		}
		if recorded, replayed := differences[0].Values(); strings.Contains(recorded, "481516") || strings.Contains(replayed, "271828") {
			t.Errorf("%s shows %s and %s", line, recorded, replayed)
		}
	}
}
