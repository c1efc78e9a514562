package starter

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/pcsweep/pcsweep/internal/reference"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the pages in docs/reference")

func TestReferenceIsCurrent(t *testing.T) {
	a := &app{}
	root := a.rootCommand()
	a.addCompletions(root)
	pages := Must(reference.Generate(root))(t)

	folder := Path("docs", "reference")
	for name, text := range pages {
		path := filepath.Join(folder, name)
		if *update {
			Check(t, os.WriteFile(path, []byte(text), 0o666))
		}
		_, err := os.Stat(path)
		if err != nil || TextOf(t, path) != text {
			t.Errorf("docs/reference/%s is stale; run `%s`", name, reference.Regenerate)
		}
	}
	for _, file := range Must(os.ReadDir(folder))(t) {
		if _, generated := pages[file.Name()]; !generated {
			t.Errorf("nothing generates docs/reference/%s; delete it", file.Name())
		}
	}
}
