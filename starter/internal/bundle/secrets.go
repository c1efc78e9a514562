package bundle

import (
	"bytes"
	"html/template"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// placeholder stands where a secret was.
const placeholder = "REDACTED"

// secrets are the parts of a program's settings that look like credentials.
// The addresses of data need no care here, since a run never stores theirs.
type secrets struct {
	// names says where they were found, and values has the texts that must not be shown.
	names, values []string
}

var (
	// A setting such as TOKENIZERS_PARALLELISM, --max-tokens or --sort-key is no secret.
	secretName = regexp.MustCompile(`(?i)(^|[-_.])(token|secret|password|passwd|credentials?|(api|access|secret|private)[-_]?key(_id)?)$`)
	secretFile = regexp.MustCompile(`(?i)^(\.env(\..*)?|\.netrc|\.pypirc|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|id_(rsa|ecdsa|ed25519)|.*\.(pem|key|p12))$`)
	address    = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+]*://[^\s"']+`)
)

func isSecretFile(name string) bool { return secretFile.MatchString(path.Base(name)) }

func findSecrets(spec *sweep.Spec) (s secrets) {
	c := spec.Command
	if c == nil {
		return s
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		s.inspect(name, c.Env[name])
	}
	for i, arg := range c.Args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && strings.HasPrefix(arg, "-") && i+1 < len(c.Args) {
			value = c.Args[i+1]
		}
		s.inspect(name, value)
		s.inspect("the command", arg)
	}
	for _, axis := range spec.Axes {
		for _, value := range spec.Values(axis.Name) {
			s.inspect(axis.Name, value)
		}
	}
	for _, file := range shipped(spec) {
		if isSecretFile(file.Path) {
			s.names = append(s.names, file.Path)
		}
	}
	// A secret that holds another must go first.
	slices.SortFunc(s.values, func(a, b string) int { return len(b) - len(a) })
	return s
}

func (s *secrets) inspect(name, value string) {
	// What is shorter is a switch or a count, and replacing it everywhere would garble the rest.
	const shortest = 6
	isPlaceholder := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}")
	if secretName.MatchString(name) && len(value) >= shortest && !isPlaceholder && !strings.HasPrefix(value, "--") {
		s.add(name, value)
	}
	for _, found := range address.FindAllString(value, -1) {
		if dataset.Redact(found) != found {
			s.add("the address "+dataset.Redact(found), found)
		}
	}
}

// add also takes the value as a page, a quoted text and a CSV file spell it.
func (s *secrets) add(name, value string) {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
	}
	inPage := template.HTMLEscapeString(value)
	quoted := strconv.Quote(value)
	s.values = append(s.values, value, inPage, strings.ReplaceAll(inPage, "+", "&#43;"), quoted[1:len(quoted)-1],
		strings.ReplaceAll(value, `"`, `""`), strings.ReplaceAll(value, "'", "''"))
}

func (s *secrets) found() bool { return s.names != nil }

func (s *secrets) describe() string { return strings.Join(s.names, ", ") }

// filter passes on what write writes, without the secrets.
func (s *secrets) filter(to io.Writer, write func(io.Writer) error) error {
	if s.values == nil {
		return write(to)
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	var replacements []string
	for _, value := range s.values {
		replacements = append(replacements, value, placeholder)
	}
	_, err := strings.NewReplacer(replacements...).WriteString(to, text.String())
	return err
}
