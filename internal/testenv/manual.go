package testenv

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// TextOf returns a file's text, with Unix line ends.
func TextOf(t Fataler, path string) string {
	t.Helper()
	return strings.ReplaceAll(string(Must(os.ReadFile(path))(t)), "\r\n", "\n")
}

// Pages returns the paths of the README and then of the manual's pages.
func Pages(t Fataler) []string {
	return append([]string{Path("README.md")}, Must(filepath.Glob(Path("docs", "*.md")))(t)...)
}

// Block is a fenced block of a page.
type Block struct{ File, Text string }

// Blocks returns the pages' blocks in one language, in order.
func Blocks(t Fataler, language string) (blocks []Block) {
	fenced := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```$")
	for _, page := range Pages(t) {
		for _, match := range fenced.FindAllStringSubmatch(TextOf(t, page), -1) {
			blocks = append(blocks, Block{filepath.Base(page), match[1]})
		}
	}
	return blocks
}
