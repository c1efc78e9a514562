package report_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/browser"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
)

func TestPageInChromium(t *testing.T) {
	tab := browser.Open(t)
	const name = `</pre></svg><img src=x onerror=alert(1)>{{.}}`
	l := lab.New(t, "datasets: [{name: '"+name+"', generate: ssin, rows: 120, features: 9}]\nseeds: 3\nparams: {epochs: 4, freeze: [2, 10, 100], variance: [0.3, 0.99]}")
	path := filepath.Join(t.TempDir(), "report.html")
	Check(t, os.WriteFile(path, []byte(l.TrainAll().Page()), 0o600))
	address := (&url.URL{Scheme: "file", Path: path}).String()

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
