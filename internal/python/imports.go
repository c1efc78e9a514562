package python

import (
	"regexp"
	"slices"
	"strings"
)

var (
	importStatement = regexp.MustCompile(`(?m)(?:^\x{FEFF}?|[;:])[ \t]*(?:from[ \t]+([\pL\pN_.]+)[ \t]+import\b|import[ \t]+([^#;\r\n]+))`)
	moduleName      = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)
	lineJoins       = strings.NewReplacer("\\\r\n", " ", "\\\n", " ")
)

// Imports returns the top-level modules that a source file's import statements name, sorted.
// It may take a line of a comment or a docstring for one.
func Imports(source string) (modules []string) {
	for _, match := range importStatement.FindAllStringSubmatch(lineJoins.Replace(source), -1) {
		for item := range strings.SplitSeq(match[1]+match[2], ",") {
			if name := moduleName.FindString(strings.TrimSpace(item)); name != "" { // a relative import has none
				modules = append(modules, name)
			}
		}
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

// Hydra's decorator names the folder of the configuration, relative to the script.
var hydraConfig = regexp.MustCompile(`\bconfig_path\s*=\s*["']([^"']+)["']`)

// ConfigFolders returns the folders that a source file tells Hydra to read.
func ConfigFolders(source string) (folders []string) {
	if !slices.Contains(Imports(source), "hydra") {
		return nil
	}
	for _, match := range hydraConfig.FindAllStringSubmatch(source, -1) {
		folders = append(folders, match[1])
	}
	return folders
}

var hydraTarget = regexp.MustCompile(`(?m)\b_target_:\s*["']?([\pL\pN_]+)\.`)

// Targets returns the top-level modules that Hydra imports for a configuration file.
func Targets(config string) (modules []string) {
	for _, match := range hydraTarget.FindAllStringSubmatch(config, -1) {
		modules = append(modules, match[1])
	}
	return modules
}

// Negation returns the flag that turns an option off, if a source file declares one with argparse or click, or else "".
func Negation(source, option string) string {
	name := regexp.QuoteMeta(option)
	if regexp.MustCompile(`["']--` + name + `["'](?:[^()]|\([^()]*\))*BooleanOptionalAction`).MatchString(source) {
		return "--no-" + option
	}
	declared := regexp.MustCompile(`["'](?:--` + name + ` ?/ ?(--[\w-]+)|(--no[-_]` + name + `))["']`).FindStringSubmatch(source)
	if declared == nil {
		return ""
	}
	return declared[1] + declared[2]
}
