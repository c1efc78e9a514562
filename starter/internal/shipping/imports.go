package shipping

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/python"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// followImports finds what the program's Python files import. With {args} or a function,
// it ships the modules that lie beside them. It returns those files.
func (f *finder) followImports() (modules []sweep.File, err error) {
	c := f.spec.Command
	folders := f.searchPath()
	pending := mainModule(c)
	read := map[string]bool{}
	libraries := map[string]bool{}
	before := maps.Clone(f.known)
	for {
		for _, name := range pending {
			path := locate(f.dir, folders, name)
			if path == "" {
				libraries[name] = true
			} else if c.TakesAll() {
				if err := f.addModule(path); err != nil {
					return nil, err
				}
			}
		}
		unread := slices.DeleteFunc(slices.Collect(maps.Keys(f.known)), func(path string) bool { return read[path] || !isPython(path) && !isConfiguration(path) })
		if len(unread) == 0 {
			break
		}
		pending = nil
		for _, path := range unread {
			read[path] = true
			source, err := os.ReadFile(filepath.Join(f.dir, path))
			if err != nil {
				return nil, err
			}
			if !isPython(path) {
				pending = append(pending, python.Targets(string(source))...)
				continue
			}
			f.sources[path] = string(source)
			pending = append(pending, python.Imports(string(source))...)
			if err := f.addConfiguration(path, string(source)); err != nil {
				return nil, err
			}
		}
		slices.Sort(pending)
		pending = slices.Compact(pending)
	}
	c.Imports = slices.Sorted(maps.Keys(libraries))
	for _, path := range slices.Sorted(maps.Keys(f.known)) {
		if _, had := before[path]; !had {
			modules = append(modules, f.known[path])
		}
	}
	return modules, nil
}

// mainModule returns the top-level module that is run by name, if any.
func mainModule(c *sweep.Command) []string {
	name, _, _ := strings.Cut(c.Function, ":")
	if i := slices.Index(c.Args, "-m"); i > 0 && i+1 < len(c.Args) && python.IsInterpreter(c.Args[0]) {
		name = c.Args[i+1]
	}
	if name == "" {
		return nil
	}
	top, _, _ := strings.Cut(name, ".")
	return []string{top}
}

// searchPath returns the folders below the root in which Python may find the user's modules.
func (f *finder) searchPath() (folders []string) {
	for _, arg := range slices.Sorted(maps.Keys(f.named)) {
		if path := f.named[arg].Path; isPython(path) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	for _, folder := range filepath.SplitList(f.spec.Command.Env["PYTHONPATH"]) {
		if filepath.IsLocal(folder) {
			folders = append(folders, folder)
		}
	}
	return append(folders, ".")
}

// locate returns the file or the folder of a module below a root, or "".
func locate(root string, folders []string, module string) string {
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, module+".py"), filepath.Join(folder, module)} {
			if isModule(filepath.Join(root, path)) {
				return path
			}
		}
	}
	return ""
}

// isModule looks no deeper than one folder, since a folder named like a library, such as datasets, may hold millions of files.
func isModule(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return err == nil && isPython(path)
	}
	sources, _ := fs.Glob(os.DirFS(path), "*.py")
	nested, _ := fs.Glob(os.DirFS(path), "*/__init__.py")
	return len(sources)+len(nested) > 0
}

func (f *finder) addModule(path string) error {
	return f.addTree(path, nil, isPython)
}

func isPython(path string) bool { return filepath.Ext(path) == ".py" }

func (f *finder) addConfiguration(script, source string) error {
	if !f.spec.Command.TakesAll() {
		return nil
	}
	for _, folder := range python.ConfigFolders(source) {
		path := filepath.Join(filepath.Dir(script), folder)
		if _, err := os.Stat(filepath.Join(f.dir, path)); err != nil || !filepath.IsLocal(path) {
			continue
		}
		if err := f.addTree(path, nil, isConfiguration); err != nil {
			return err
		}
	}
	return nil
}

func isConfiguration(path string) bool {
	// Hydra leaves its own runs in these folders.
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	return filepath.Ext(path) == ".yaml" && !slices.Contains(folders, "outputs") && !slices.Contains(folders, "multirun")
}

// hashLocalCode covers the imported code that is neither shipped nor an installed copy, as after
// `pip install -e`. It can do so only where this machine has the interpreter.
func (f *finder) hashLocalCode(ctx context.Context) error {
	c := f.spec.Command
	_, shipped := f.named[c.Args[0]]
	if shipped || !python.IsInterpreter(c.Args[0]) || len(c.Imports) == 0 {
		return nil
	}
	var env []string
	if folders, has := c.Env["PYTHONPATH"]; has {
		env = append(os.Environ(), "PYTHONPATH="+folders)
	}
	var files []sweep.File
	for asking := c.Imports; len(asking) > 0; {
		setUp, err := python.Inspect(ctx, c.Args[0], env, asking)
		if err != nil {
			break
		}
		asking = nil
		for _, path := range setUp.Local {
			f.note("%s is imported where it lies; trial ids cover its code as it is now, so leave it alone while the sweep runs", path)
			found, imports, err := f.readLocal(path)
			if err != nil {
				return err
			}
			files = append(files, found...)
			asking = append(asking, imports...)
		}
		slices.Sort(asking)
		asking = slices.DeleteFunc(slices.Compact(asking), func(name string) bool { return slices.Contains(c.Imports, name) })
		c.Imports = slices.Concat(c.Imports, asking)
	}
	if files != nil {
		c.LocalHash = sweep.DigestFiles(files)
	}
	return nil
}

// readLocal hashes the code of a module outside the root, and returns what that imports.
func (f *finder) readLocal(path string) (files []sweep.File, imports []string, err error) {
	outside := &finder{spec: &sweep.Spec{Command: &sweep.Command{}}, dir: filepath.Dir(path), known: map[string]sweep.File{}}
	isCode := func(path string) bool { return slices.Contains([]string{".py", ".so", ".pyd"}, filepath.Ext(path)) }
	if err := outside.addTree(filepath.Base(path), nil, isCode); err != nil {
		return nil, nil, err
	}
	for _, file := range outside.known {
		files = append(files, file)
		if !isPython(file.Path) {
			continue
		}
		source, err := os.ReadFile(filepath.Join(outside.dir, file.Path))
		if err != nil {
			return nil, nil, err
		}
		imports = append(imports, python.Imports(string(source))...)
	}
	return files, imports, nil
}
