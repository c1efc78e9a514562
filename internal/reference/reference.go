// Package reference writes the pages in docs/reference from the declarations in the code.
//
// The test TestReferenceIsCurrent in starter compares those pages with those of Generate, or
// rewrites them. It is there because only that package has the command tree.
package reference

import (
	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/study/registry"
)

//go:generate go test ../../starter -run ReferenceIsCurrent -update

// Regenerate is the command that rewrites the pages.
const Regenerate = "go generate ./internal/reference"

// Generate returns each page's text by its file name.
func Generate(root *cobra.Command) (map[string]string, error) {
	vocabulary := registry.Vocabulary()
	keys, err := keysPage(vocabulary)
	if err != nil {
		return nil, err
	}
	var studies []registry.Entry
	for _, declared := range vocabulary.Studies {
		study, err := registry.Find(declared.Name)
		if err != nil {
			return nil, err
		}
		studies = append(studies, study)
	}
	parameters, err := parametersPage(studies)
	if err != nil {
		return nil, err
	}

	pages := map[string]string{"keys.md": keys, "parameters.md": parameters, "flags.md": flagsPage(root)}
	for _, study := range studies {
		pages[columnsFile(study.Name)] = columnsPage(study)
	}
	return pages, nil
}
