package report_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/browser"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// addressOf writes the report to a file.
func addressOf(t *testing.T, l *lab.Lab) string {
	path := filepath.Join(t.TempDir(), "report.html")
	Check(t, os.WriteFile(path, []byte(l.Page()), 0o600))
	return (&url.URL{Scheme: "file", Path: path}).String()
}

func TestPageInChromium(t *testing.T) {
	tab := browser.Open(t)
	const name = `</pre></svg><img src=x onerror=alert(1)>{{.}}`
	l := lab.New(t, "datasets: [{name: '"+name+"', generate: ssin, rows: 120, features: 9}]\nseeds: 3\nparams: {epochs: 4, freeze: [2, 10, 100], variance: [0.3, 0.99]}")
	address := addressOf(t, l.TrainAll())

	var mu sync.Mutex
	var complaints []any
	var sawPage bool
	Check(t, chromedp.Listen(tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			complaints = append(complaints, e)
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address && !strings.HasPrefix(e.Request.URL, "data:") {
				complaints = append(complaints, e.Request.URL)
			} else {
				sawPage = true
			}
		}
	}))
	evaluate := func(script string, first ...chromedp.Action[chromedp.Void]) []string {
		Check(t, chromedp.Do(tab, first...))
		return Must(chromedp.Run(tab, chromedp.Evaluate[[]string](script)))(t)
	}
	const freezes = `[...document.querySelectorAll(".configurations tbody tr:not([hidden])")].map(row => row.cells[3].textContent.trim())`
	byFreeze := chromedp.Click(chromedp.CSS(".configurations th:nth-child(4) button"))

	cells := evaluate(`[document.querySelector(".finding a").textContent, String(document.images.length)]`, chromedp.Navigate(address))
	if !slices.Equal(cells, []string{name, "0"}) {
		t.Errorf("the data set's name became %q", cells)
	}
	for _, want := range [][]string{{"2", "10", "100", "–"}, {"100", "10", "2", "–"}} {
		if cells = evaluate(freezes, byFreeze); len(cells) != 24 || !slices.Equal(slices.Compact(cells), want) {
			t.Errorf("sorted as %v, want %v", cells, want)
		}
	}
	if cells = evaluate(freezes, chromedp.SendKeys(chromedp.CSS("input"), "SUB freeze=10")); !slices.Equal(cells, []string{"10", "10"}) {
		t.Errorf("filtered to %v", cells)
	}

	// No label may leave its figure or run into another.
	cells = evaluate(`[...document.querySelectorAll("svg")].flatMap(svg => {
		const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")], boxes = texts.map(t => t.getBoundingClientRect());
		const clash = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
		return texts.filter((_, i) => boxes[i].left < frame.left || boxes[i].right > frame.right || boxes[i].top < frame.top ||
			boxes[i].bottom > frame.bottom || boxes.slice(0, i).some(other => clash(boxes[i], other))).map(t => t.textContent);
	})`)
	mu.Lock()
	defer mu.Unlock()
	if len(cells) > 0 || len(complaints) > 0 || !sawPage {
		t.Errorf("misplaced labels %q; errors and requests %+v", cells, complaints)
	}
}

func TestAProgramsPageInANarrowDarkWindow(t *testing.T) {
	tab := browser.Open(t)
	const params = "params: {Optimizer: [sgd, adam], seconds: [7500, 0.00042, 105, 4.2, 120, 0.035], weight_decay: [0, 1], label_smoothing: [0, 1], warmup_fraction: [0, 1]}"
	l := program(t, "seeds: 1\n"+params).SaveAll(func(tr sweep.Trial) *trial.Result {
		result := scored(0.5 + tr.Params.Float("weight_decay")/4)
		result.Values["train_seconds"] = tr.Params.Float("seconds")
		return result
	})
	evaluate := func(script string, first ...chromedp.Action[chromedp.Void]) []string {
		Check(t, chromedp.Do(tab, first...))
		return Must(chromedp.Run(tab, chromedp.Evaluate[[]string](script)))(t)
	}
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	Must(chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark}))(t)
	got := evaluate(`[getComputedStyle(document.body).backgroundColor]`, chromedp.EmulateViewport(640, 900), chromedp.Navigate(addressOf(t, l)))
	if got[0] != "rgb(16, 20, 24)" {
		t.Errorf("the page is %s", got[0])
	}

	got = evaluate(`[...document.querySelectorAll("html, .picture")].filter(box => box.scrollWidth > box.clientWidth).map(box => box.ariaLabel ?? "the page")`)
	if len(got) > 0 {
		t.Errorf("%q must be scrolled sideways", got)
	}
	const parallel = `[...document.querySelectorAll("[aria-label='Parallel coordinates'] text")]`
	got = evaluate(parallel + `.filter(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a >= 11).map(text => text.textContent)`)
	if all := evaluate(parallel + `.map(text => text.textContent)`); !slices.Equal(got, all) || !strings.Contains(strings.Join(got, ""), "label_smoothing") {
		t.Errorf("of %q only %q are legible", all, got)
	}

	const times = `[...document.querySelectorAll(".configurations tbody tr:not([hidden])")].map(row => row.lastElementChild.textContent.trim())`
	got = evaluate(times, chromedp.SendKeys(chromedp.CSS(".configurations th:last-child button"), "\r"))
	if want := []string{"420 µs", "35 ms", "4.2 s", "1 min 45 s", "2 min", "2 h 5 min"}; !slices.Equal(slices.Compact(got), want) {
		t.Errorf("the keyboard sorted the times as %q", got)
	}
	if got = evaluate(times, chromedp.SendKeys(chromedp.CSS("input"), "Optimizer=sgd")); len(got) != len(l.Trials)/2 {
		t.Errorf("the filter left %d of %d rows", len(got), len(l.Trials))
	}
}
