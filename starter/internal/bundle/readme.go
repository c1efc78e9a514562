package bundle

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
)

func (b *bundle) has(name string) bool {
	_, err := os.Stat(b.path(name))
	return err == nil
}

func (b *bundle) addReadme(context.Context) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# The sweep %s\n\nRun %s, made with pcsweep %s. Open %s in a browser for its findings.\n\n",
		render.MarkdownText(b.run.Name), b.run.ID, render.MarkdownText(b.run.Version), reportFile)
	b.describeParts(&text)
	b.describeCommands(&text)
	b.describeNeeds(&text)
	return b.writeText(readmeFile, text.String())
}

func (b *bundle) describeParts(text *strings.Builder) {
	parts := [][2]string{
		{tablesFolder, "The result tables, but for the longest"},
		{sweepFile, "The sweep, with any flags written in and its paths leading into this folder"},
		{originalFile, "The sweep file as it was submitted"},
		{dataFolder, "The data as pcsweep parsed it, in Arrow files that pandas.read_feather opens. Text columns are one-hot"},
		{codeFolder, "The files that the program had"},
		{storeFolder, "The run as pcsweep stores it, with every table and model"},
		{versionsFile, "The versions of pcsweep and its numerics, and the data's hashes"},
	}
	text.WriteString("| Part | Holds |\n|---|---|\n")
	for _, part := range parts {
		if b.has(part[0]) {
			fmt.Fprintf(text, "| `%s` | %s |\n", part[0], part[1])
		}
	}
}

func (b *bundle) describeCommands(text *strings.Builder) {
	if b.has(storeFolder) {
		flags := " --store " + storeFolder + " --project " + phrase.ShellWord(b.run.Project)
		name := phrase.ShellWord(b.run.Name)
		text.WriteString("\n## Open it\n\nIn this folder, these compute nothing:\n\n")
		fmt.Fprintf(text, "    pcsweep results %[1]s%[2]s\n    pcsweep best %[1]s%[2]s\n    pcsweep ui%[2]s\n", name, flags)
	}
	if b.has(sweepFile) {
		fmt.Fprintf(text, "\n## Repeat it\n\nThis computes every trial anew, in a store of your own:\n\n    pcsweep run %s\n", sweepFile)
	}
}

// describeNeeds lists what a repeat takes from outside the bundle.
func (b *bundle) describeNeeds(text *strings.Builder) {
	var needs []string
	for _, d := range b.run.Spec.Datasets {
		if d.From != "" && b.dataFiles[d.Name] == "" {
			needs = append(needs, fmt.Sprintf("The data set %s is %s in pcsweep's catalogue, and the run downloads it.", d.Name, d.From))
		}
	}
	if c := b.run.Spec.Command; c != nil {
		needs = append(needs, fmt.Sprintf("The program starts with %s.", c.Args[0]))
		if c.Imports != nil {
			needs = append(needs, fmt.Sprintf("It imports %s. The run did not record their versions.", strings.Join(c.Imports, ", ")))
		}
	}
	if b.secrets.values != nil {
		needs = append(needs, fmt.Sprintf("Put your own values where %s has %s.", sweepFile, placeholder))
	}
	for i, need := range append(needs, b.notes...) {
		if i == 0 {
			text.WriteString("\n## Notes\n\n")
		}
		text.WriteString("- " + render.MarkdownText(need) + "\n")
	}
}
