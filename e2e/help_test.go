package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/starter"
)

// printed runs a command that needs no process of its own.
func printed(t *testing.T, args ...string) string {
	t.Helper()
	var out, said bytes.Buffer
	if code := starter.Run(t.Context(), args, &out, &said); code != 0 {
		t.Errorf("%v ended with %d: %s", args, code, &said)
	}
	return out.String()
}

func completions(t *testing.T, args ...string) []string {
	lines := strings.Split(printed(t, append([]string{"__completeNoDesc"}, args...)...), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == ':' })
}

var (
	shellWords  = regexp.MustCompile(`"[^"]*"|\S+`)
	commandLine = regexp.MustCompile(`(?m)^ *pcsweep ([^#>&\n]*)`)
)

func argsOf(line string) (args []string) {
	for _, word := range shellWords.FindAllString(line, -1) {
		args = append(args, strings.Trim(word, `"`))
	}
	return args
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	manual, visited := TextOf(t, Path("docs", "commands.md")), 0
	var visit func(path ...string)
	visit = func(path ...string) {
		visited++
		help := printed(t, append(path, "--help")...)
		_, examples, _ := strings.Cut(help, "\nExamples:\n")
		examples, _, _ = strings.Cut(examples, "\n\n")
		if !strings.Contains(examples, strings.Join(append([]string{"pcsweep"}, path...), " ")) {
			t.Errorf("%v has no example of itself:\n%s", path, help)
		}
		for _, example := range commandLine.FindAllStringSubmatch(examples, -1) {
			printed(t, append(argsOf(example[1]), "--help")...)
		}
		if len(path) == 1 && !strings.Contains(manual, "`"+path[0]) {
			t.Errorf("the manual does not list %s", path[0])
		}
		if strings.Contains(help, " [command] --help") {
			for _, word := range completions(t, append(path, "")...) {
				visit(append(slices.Clip(path), word)...)
			}
		}
	}
	if visit(); visited < 35 {
		t.Errorf("found only %d commands", visited)
	}
}

func TestCompletion(t *testing.T) {
	store := Path("e2e", "testdata", "store-1")
	for typed, want := range map[string]string{
		"results --project default --store STORE s": "small", "remove --project default --store STORE ": "small", "results small --table ": "epochs",
		"results small --format ": "parquet", "run --data x --format ": "libsvm", "run --study ": "pcr", "data fetch ": "heart", "sto": "store",
	} {
		args := strings.Split(typed, " ")
		if i := slices.Index(args, "STORE"); i >= 0 {
			args[i] = store
		}
		if got := completions(t, args...); !slices.Contains(got, want) {
			t.Errorf("%q completes to %q, want %s", typed, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if !strings.Contains(printed(t, "completion", shell), "__complete") {
			t.Errorf("no script for %s", shell)
		}
	}
}

func TestVersionAndSchemaAreJSON(t *testing.T) {
	u := newUser(t)
	if v := decode[row](u.ok("version", "--json")); v["version"] == "" || v["format"] != 2.0 || len(v["numerics"].(row)) != 3 {
		t.Errorf("got %v", v)
	}
	if s := decode[row](u.ok("schema")); s["$schema"] == nil || !strings.Contains(u.ok("help", "parameters").out.String(), "Only for pcsinit-sub") {
		t.Errorf("got %v", s)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading, dropped := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\pN_ -]`)
	generated := Must(filepath.Glob(Path("docs", "reference", "*.md")))(t)
	for _, page := range append(Pages(t), generated...) {
		name := filepath.ToSlash(Must(filepath.Rel(Path(), page))(t))
		if name != "README.md" && !strings.Contains(TextOf(t, Path("README.md")), "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(TextOf(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			text, err := os.ReadFile(target)
			if err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllSubmatch(text, -1), func(h [][]byte) bool {
				return strings.ReplaceAll(strings.ToLower(dropped.ReplaceAllString(string(h[1]), "")), " ", "-") == match[2]
			}) {
				t.Errorf("%s: the link %s leads nowhere", page, match[0])
			}
		}
	}
}
