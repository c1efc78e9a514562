//go:build unix && !noserver

package e2e

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/browser"
)

var screenshot = flag.String("screenshot", "", "a PNG `file` for a picture of the Temporal UI")

func TestTheUIShowsASweepAndItsProgress(t *testing.T) {
	tab, u := browser.Open(t), newUser(t)
	ui := uiOf(u.start("up", "--slots", "1").says("Ready"))
	u.ok("run", "--detach", u.write("freeze-study.yaml", `datasets: [{name: "toy_*1*", generate: ssin}]
seeds: 300
params: {method: [pcsinit, pca-nn, raw-mlp], freeze: [0, 30], epochs: 60}`))
	Eventually(t, "a leader", func() error {
		if s := u.ok("status", "freeze-study").out.String(); !strings.Contains(s, "leads, with a mean test_accuracy") || !strings.Contains(s, "pool cpu: 1 worker") {
			return fmt.Errorf("%s", s)
		}
		return nil
	})
	// Markdown is shown in frames.
	const text = `[document, ...[...document.querySelectorAll("iframe")].map(f => f.contentDocument)].map(d => d?.body?.innerText ?? "").join("\n")`
	shows := func(wanted ...string) {
		for _, want := range wanted {
			Eventually(t, "the UI to show "+want, func() error {
				if page, err := chromedp.Run(tab, chromedp.Evaluate[string](text)); !strings.Contains(page, want) {
					return fmt.Errorf("%s%w", page, err)
				}
				return nil
			})
		}
	}

	query := url.QueryEscape(`PcsweepSweep="freeze-study" AND WorkflowType="Sweep"`)
	Check(t, chromedp.Do(tab, chromedp.Navigate(ui+"/namespaces/default/workflows?query="+strings.ReplaceAll(query, "+", "%20"))))
	shows("default/freeze-study", "Running")
	Check(t, chromedp.Do(tab, chromedp.Click(chromedp.CSS(`a[href*="default%2Ffreeze-study/"]`)), chromedp.Click(chromedp.CSS(`a[href*="/user-metadata"]`))))
	shows("freeze-study: 1200 trials on toy_*1*", "method: pcsinit, pca-nn, raw-mlp", "of 1200 trials, about", "leads, with a mean test_accuracy")
	if *screenshot != "" {
		Check(t, os.WriteFile(*screenshot, Must(chromedp.Run(tab, chromedp.CaptureScreenshot()))(t), 0o600))
	}
}

func TestTheUIShowsAProgramsLastLinesAsTheyWere(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	tab, u := browser.Open(t), newUser(t)
	u.start("up").says("Ready")
	const log = "Traceback\n```\n- <b>bold</b>\n# [a](b)\nValueError\n"
	u.write("train.sh", "cat <<'END'\n"+log+"END\nexit 1")
	run := u.start("run", u.write("s.yaml", "study: command\nmetric: loss\nseeds: 2\ncommand: [sh, train.sh, '{seed}']")).exits(1)
	link := regexp.MustCompile(`Temporal UI: (\S+)`).FindStringSubmatch(run.err.String())[1]

	Check(t, chromedp.Do(tab, chromedp.Navigate(link+"/user-metadata")))
	const blocks = `[...document.querySelectorAll("iframe")].flatMap(f => [...f.contentDocument?.querySelectorAll("pre") ?? []]).map(p => p.innerText).join("")`
	Eventually(t, "the log, once and in a block", func() error {
		if got, err := chromedp.Run(tab, chromedp.Evaluate[string](blocks)); got != log {
			return fmt.Errorf("%q, %w", got, err)
		}
		return nil
	})
}
