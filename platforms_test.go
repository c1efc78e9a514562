package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

// Compiling the server for one more platform takes ten minutes, and checking
// our code against the declarations of its dependencies takes seconds.
func TestOtherPlatformsTypeCheck(t *testing.T) {
	testenv.Program(t, "go")
	for _, platform := range []string{"darwin/arm64", "windows/amd64"} {
		system, processor, _ := strings.Cut(platform, "/")
		loaded := testenv.Must(packages.Load(&packages.Config{
			Context: t.Context(), Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
			Env: append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor),
			ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
				file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
				for _, declaration := range file.Decls {
					if function, ok := declaration.(*ast.FuncDecl); ok && !strings.HasPrefix(filepath.Clean(name), testenv.Path()) {
						function.Body = nil
					}
				}
				return file, err
			},
		}, "."))(t)
		checked := 0
		for p := range packages.Postorder(loaded) {
			checked += len(p.Syntax)
			for _, err := range p.Errors {
				if err.Kind != packages.TypeError || strings.HasPrefix(p.PkgPath+"/", module) {
					t.Errorf("%s: %v", platform, err)
				}
			}
		}
		if checked == 0 {
			t.Errorf("%s: no file was checked", platform)
		}
	}
}
