package starter_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// Every command line here has --help, so that it is parsed and never run.
func TestReleasedCommandsAndFlagsStillExist(t *testing.T) {
	enterEmptyFolder(t)
	listing := TextOf(t, Path("starter", "testdata", "commands-9de480f.txt"))
	if !strings.Contains(listing, "pcsweep store prune: --dry-run") {
		t.Fatal("the listing is not whole")
	}
	for line := range strings.Lines(listing) {
		name, flags, _ := strings.Cut(line, ":")
		command := strings.TrimPrefix(name, "pcsweep")
		t.Run(name, func(t *testing.T) {
			// An unknown subcommand would get its parent's help.
			if help := run(t, command+" --help").exits(0).stdout; !isHelpOf(name, help) {
				t.Fatalf("the command is gone; its help is:\n%s", help)
			}
			for _, entry := range strings.Fields(flags) {
				flag, takesValue := strings.CutSuffix(entry, "=")
				r := run(t, command+" --help "+flag)
				if takesValue {
					r.says("flag needs an argument")
				} else {
					r.exits(0)
				}
			}
		})
	}
}

var aliasesLine = regexp.MustCompile(`\nAliases:\n +(.*)`)

func isHelpOf(name, help string) bool {
	if regexp.MustCompile(`\nUsage:\n +` + name + `\s`).MatchString(help) {
		return true
	}
	lastWord := name[strings.LastIndexByte(name, ' ')+1:]
	aliases := aliasesLine.FindStringSubmatch(help)
	return aliases != nil && slices.Contains(strings.Split(aliases[1], ", "), lastWord)
}
