package python

import (
	"fmt"
	"testing"
)

func TestImports(t *testing.T) {
	const source = "\ufeffimport a.x as y, b  # , no\r\nfrom c.d import e\nfrom . import f\nfrom .g import h\n" +
		"if x: import i; import j, \\\n  é\n# import k\nimportant = 1\n"
	if got := fmt.Sprint(Imports(source)); got != "[a b c i j é]" {
		t.Errorf("got %s", got)
	}
}

func TestNegation(t *testing.T) {
	const source = `p.add_argument("--plain", action="store_true")
p.add_argument("--both", help="on (or off)",
               action=argparse.BooleanOptionalAction)
p.add_argument('--no_own', dest="own", action="store_false")
@click.option("--loud/--quiet")`
	for option, want := range map[string]string{"plain": "", "both": "--no-both", "own": "--no_own", "loud": "--quiet", "bot": ""} {
		if got := Negation(source, option); got != want {
			t.Errorf("%s gave %q, want %q", option, got, want)
		}
	}
}
