package mask_test

import (
	"strings"
	"testing"

	"shipgrade/grader/mask"
)

func TestEveryVariantOfAPasswordFieldIsMasked(t *testing.T) {
	for _, name := range []string{
		"password1", "new_password2", "password_confirm", "passwordAgain", "password-repeat", "password_2_old", "pwd2", "pass1", "new_pw",
		"user[password]", "user[password2]", "user[plainPassword][first]", "user%5Bpassword%5D", "password[]", "api_key_2", "cvv2",
	} {
		for _, text := range []string{
			"POST a=1&NAME=tulip&b=2", `<input name="NAME" value="tulip">`,
			"form-data; name=\"NAME\"\r\n\r\ntulip\r\n--b", `form-data; name=\"NAME\"\r\nContent-Type: text/plain\r\n\r\ntulip\r\n--b`,
		} {
			text = strings.Replace(text, "NAME", name, 1)
			if got, want := mask.Text(text), strings.Replace(text, "tulip", mask.Marker, 1); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestANameThatOnlySpeaksOfAPasswordIsNoSecret(t *testing.T) {
	for _, name := range []string{"password_length", "password_changed_at", "user[password][hint]", "token0", "bypass2", "boarding_pass", "pass", "value", "2"} {
		if mask.SecretName(name) {
			t.Errorf("%s was taken for a secret", name)
		}
	}
}
