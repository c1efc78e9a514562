// Wheel packs the Python package and a binary into a wheel, and prints its path.
//
// Usage, from the repository's root: wheel FOLDER BINARY LICENCES
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var platformTags = map[string]string{
	"linux/amd64":   "manylinux_2_17_x86_64",
	"linux/arm64":   "manylinux_2_17_aarch64",
	"darwin/amd64":  "macosx_12_0_x86_64",
	"darwin/arm64":  "macosx_12_0_arm64",
	"windows/amd64": "win_amd64",
	"windows/arm64": "win_arm64",
}

const metadata = `Metadata-Version: 2.1
Name: pcsweep
Version: %s
Summary: Hyperparameter sweeps that never compute a trial twice, on a laptop or a cluster
Requires-Python: >=3.9
Requires-Dist: pandas
Requires-Dist: pyarrow
`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: wheel FOLDER BINARY LICENCES")
	}
	path, err := build(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}

func build(folder, binary, licences string) (path string, err error) {
	version, tag, err := describe(binary)
	if err != nil {
		return "", err
	}
	sources, err := filepath.Glob("python/pcsweep/*.py")
	if err != nil {
		return "", err
	}
	info := "pcsweep-" + version + ".dist-info/"
	w := newWheel()
	for _, source := range append(sources, "python/pcsweep/py.typed") {
		w.addFile("pcsweep/"+filepath.Base(source), source, 0o644)
	}
	w.addFile("pcsweep/bin/"+filepath.Base(binary), binary, 0o755)
	w.addFile(info+filepath.Base(licences), licences, 0o644)
	w.add(info+"METADATA", fmt.Appendf(nil, metadata, version), 0o644)
	w.add(info+"WHEEL", fmt.Appendf(nil, "Wheel-Version: 1.0\nGenerator: pcsweep\nRoot-Is-Purelib: false\nTag: %s\n", tag), 0o644)
	w.add(info+"entry_points.txt", []byte("[console_scripts]\npcsweep = pcsweep.__main__:main\n"), 0o644)
	w.add(info+"RECORD", []byte(w.record+info+"RECORD,,\n"), 0o644)
	if err := errors.Join(w.err, w.zip.Close()); err != nil {
		return "", err
	}
	path = filepath.Join(folder, "pcsweep-"+version+"-"+tag+".whl")
	return path, os.WriteFile(path, w.content.Bytes(), 0o644)
}

// describe returns a binary's version and platform as Python spells them.
func describe(binary string) (version, tag string, err error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", "", err
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	platform := settings["GOOS"] + "/" + settings["GOARCH"]
	if platformTags[platform] == "" {
		return "", "", fmt.Errorf("no wheel is known for %s", platform)
	}
	version, err = pythonVersion(info.Main.Version)
	return version, "py3-none-" + platformTags[platform], err
}

var (
	tagged   = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-(a|b|rc)(?:lpha|eta)?\.?(\d+))?(\+dirty)?$`)
	untagged = regexp.MustCompile(`^v(\d+\.\d+\.\d+)-.*?(\d{14})-([0-9a-f]+)(?:\+dirty)?$`)
)

func pythonVersion(version string) (string, error) {
	switch {
	case untagged.MatchString(version):
		return untagged.ReplaceAllString(version, "${1}.dev${2}+g${3}"), nil
	case tagged.MatchString(version):
		return strings.Join(tagged.FindStringSubmatch(version)[1:], ""), nil
	}
	return "", fmt.Errorf("the version %q has no form in Python; tag a release like v1.2.3 or v1.2.3-rc1", version)
}

// wheel is a zip archive with a record of its files. It keeps its first error.
type wheel struct {
	content *bytes.Buffer
	zip     *zip.Writer
	record  string
	err     error
}

func newWheel() *wheel {
	content := &bytes.Buffer{}
	return &wheel{content: content, zip: zip.NewWriter(content)}
}

func (w *wheel) addFile(name, path string, mode fs.FileMode) {
	content, err := os.ReadFile(path)
	w.err = errors.Join(w.err, err)
	w.add(name, content, mode)
}

func (w *wheel) add(name string, content []byte, mode fs.FileMode) {
	earliest := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // that the format has, so that every build is the same
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: earliest}
	header.SetMode(mode)
	entry, err := w.zip.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(content)
	}
	w.err = errors.Join(w.err, err)
	sum := sha256.Sum256(content)
	w.record += fmt.Sprintf("%s,sha256=%s,%d\n", name, base64.RawURLEncoding.EncodeToString(sum[:]), len(content))
}
