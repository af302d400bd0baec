package plain

import "testing"

func TestMailTextCannotActOnWhatShowsIt(t *testing.T) {
	for _, c := range []struct {
		clean    func(string) string
		in, want string
	}{
		{Line, "发票 ok", "发票 ok"},
		{Line, "a\r\nb\tc\u2028d", "a  b c d"},
		{Line, "\x1b[2J\u009b\u202e\xff", "\ufffd[2J\ufffd\ufffd\ufffd"},
		{Text, "a\r\n\tb\x07", "a\n\tb\ufffd"},
		{Cell, "=1+1", "'=1+1"},
		{Cell, "\t@SUM(A1)", "' @SUM(A1)"},
		{Cell, `"open`, `'"open`},
		{Cell, "a=b", "a=b"},
	} {
		if got := c.clean(c.in); got != c.want {
			t.Errorf("%q became %q, want %q", c.in, got, c.want)
		}
	}
}
