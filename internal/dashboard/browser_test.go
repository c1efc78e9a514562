package dashboard_test

import (
	"encoding/xml"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/browser"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const sweepPage = "#/sweeps/p/s/latest"

func open(t *testing.T, base, page string) *browser.Page {
	p := browser.NewPage(t)
	p.Do(chromedp.Navigate(base + "/?token=" + token + page))
	return p
}

// plotted reads a path's heights off its figure as a person would: from the labels of the axis.
func plotted(p *browser.Page, figure, series, path string) []float64 {
	return browser.Eval[[]float64](p, fmt.Sprintf(`{
		const figure = document.querySelector('[data-name="%s"]');
		const ticks = [...figure.querySelectorAll("text.y")].map(text => [Number(text.getAttribute("y")), Number(text.textContent)]);
		const [[y0, v0], [y1, v1]] = [ticks[0], ticks.at(-1)];
		const d = figure.querySelector('.marks [data-label^="%s"] %s').getAttribute("d");
		[...d.matchAll(/[ML][\d.]+,([\d.]+)/g)].map(([, y]) => v0 + (y - y0) / (y1 - y0) * (v1 - v0));
	}`, figure, series, path))
}

func checkPlotted(t *testing.T, what string, got, want []float64) {
	t.Helper()
	const pixelPart = 1e-4 // positions have two decimals, and no axis here spans more than 1 in 220 pixels
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < pixelPart }) {
		t.Errorf("%s is drawn at %v, want %v", what, got, want)
	}
}

func TestPlottedValuesEqualTheTables(t *testing.T) {
	t.Parallel()
	l := networks(t)
	p := open(t, serve(t, l).URL, sweepPage)
	p.Shows("Bias and variance")
	summary := l.Table("summary")
	ranked := slices.SortedFunc(slices.Values(summary), func(a, b table.Record) int { return a.Int("rank") - b.Int("rank") })

	cells := browser.Eval[[]string](p, `[...document.querySelectorAll('[aria-label="Configurations"] td b')].map(cell => cell.textContent)`)
	for i, row := range ranked {
		if Must(strconv.ParseFloat(cells[i], 64))(t) != Must(strconv.ParseFloat(fmt.Sprintf("%.4g", row.Number("test_accuracy_mean")), 64))(t) {
			t.Errorf("the leaderboard has %s for %v", cells[i], row.Row)
		}
	}

	means := make([]float64, 5)
	for _, row := range l.Table("epochs") {
		if row.Text("config_id") == ranked[0].Text("config_id") {
			means[row.Int("epoch")-1] += row.Number("test_accuracy") / 3
		}
	}
	checkPlotted(t, "the leader's curve", plotted(p, "test_accuracy-by-epoch", "1.", ".line"), means)
	band := plotted(p, "test_accuracy-by-epoch", "1.", ".band")
	checkPlotted(t, "its band's end", band[4:6], []float64{min(ranked[0].Number("test_accuracy_ci_high"), 1), max(ranked[0].Number("test_accuracy_ci_low"), 0)})

	// A slice holds the other parameters at the method's best.
	best := ranked[slices.IndexFunc(ranked, func(row table.Record) bool { return row.Text("method") == "pcsinit" })]
	along := func(rows lab.Rows, column string) (values []float64) {
		for _, row := range rows {
			if row.Text("method") == "pcsinit" && row.Cell("variance") == best.Cell("variance") {
				values = append(values, row.Number(column))
			}
		}
		return values
	}
	checkPlotted(t, "accuracy by freeze", plotted(p, "metric-by-freeze", "pcsinit", ".line"), along(summary, "test_accuracy_mean"))
	checkPlotted(t, "bias² by freeze", plotted(p, "bias-by-freeze", "pcsinit", ".line"), along(l.Table("bias_variance"), "brier_bias2"))
	checkPlotted(t, "variance by freeze", plotted(p, "variance-by-freeze", "pcsinit", ".line"), along(l.Table("bias_variance"), "brier_variance"))

	p.Run(`URL.createObjectURL = blob => { window.saved = blob; return "#" + location.hash.slice(1); }; HTMLAnchorElement.prototype.click = () => {}`)
	p.Press("SVG: Test accuracy against freeze")
	picture := browser.Eval[string](p, "saved.text()")
	if err := xml.Unmarshal([]byte(picture), new(any)); err != nil || !strings.Contains(picture, `stroke="rgb(0, 114, 178)"`) {
		t.Errorf("the saved figure is %.300s: %v", picture, err)
	}
}

func TestBrushingFilteringAndGoingBack(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, networks(t)).URL, sweepPage)
	p.Shows("12 of 12 configurations", "Parallel coordinates")
	if address := browser.Eval[string](p, "location.href"); strings.Contains(address, token) {
		t.Errorf("the address is still %s", address)
	}

	axis := browser.Eval[[]float64](p, `{
		const axis = document.querySelector('[data-axis="variance"] .axis');
		axis.scrollIntoView({block: "center"});
		const box = axis.getBoundingClientRect();
		[box.x, box.top - 4, box.top + 0.8 * box.height];
	}`)
	p.Do(
		chromedp.MouseEvent("mousePressed", axis[0], axis[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", axis[0], axis[2], chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", axis[0], axis[2], chromedp.ButtonLeft, chromedp.ClickCount(1)),
	)
	p.Shows("8 of 12 configurations", "within the selection")
	p.Await(`document.querySelectorAll(".trace.unselected").length === 4 && document.querySelector(".brush")`)

	p.Run(`const box = document.querySelector("search input"); box.focus(); box.setSelectionRange(999, 999)`)
	p.Do(chromedp.KeyEvent(" Freeze = 2\r"))
	p.Shows("2 of 12 configurations")
	p.Await(`document.activeElement.matches("search input")`)
	p.Do(chromedp.Reload())
	p.Shows("2 of 12 configurations")
	p.Run("history.back()")
	p.Shows("8 of 12 configurations")
	p.Press("Clear")
	p.Shows("12 of 12 configurations")

	p.Press("rank")
	p.Await(`document.querySelector("[aria-sort=descending]") && document.querySelector("td a").textContent === "12"`)
}

func TestEveryPageIsAccessibleAndShowsUsersTextAsText(t *testing.T) {
	t.Parallel()
	browser.Axe(t)
	l := programs(t)
	// The pages must work under a prefix that the dashboard knows nothing of.
	proxy := httptest.NewServer(http.StripPrefix("/lab", httputil.NewSingleHostReverseProxy(Must(url.Parse(serve(t, l).URL))(t))))
	defer proxy.Close()
	p := open(t, proxy.URL+"/lab", "")
	audit := func(page string, texts ...string) {
		p.Shows(texts...)
		p.Look(1280, "light")
		p.Audit(page)
		p.Look(400, "dark")
		p.Audit(page + ", dark and narrow")
		if tiny := browser.Eval[int](p, `[...document.querySelectorAll("svg text")].filter(t => t.textContent && t.getScreenCTM().a + Math.abs(t.getScreenCTM().b) < 0.95).length`); tiny > 0 {
			t.Errorf("%s shrinks %d labels", page, tiny)
		}
	}

	audit("sweeps", "Optimizer sgd, lr 0.1", "24 of 24 trials, 2 failed")
	p.Press("All runs")
	audit("runs", "Runs of s", l.Run.ID)
	p.Press(l.Run.ID)
	audit("sweep", "ValueError: "+hostile, "Timeline of slots", "no Temporal is running")
	if text := p.Text(); strings.Contains(text, "none") {
		t.Errorf("the placeholder data set is shown in %s", text)
	}
	p.Run(`for (const rank of [1, 6]) document.querySelector('[aria-label="Compare rank ' + rank + '"]').click()`)
	p.Press("Compare (2)")
	audit("compare", "Worse than the first", "B. Optimizer "+hostile)
	p.Press("2.9")
	p.Press("Preview: page.html")
	audit("trial", "<script>alert(1)</script>", "pcsweep rerun ")
	p.Press("Preview: plot.svg")
	p.Await(`document.querySelector(".preview img")?.naturalWidth === 9`)
	p.Press("Workers")
	audit("workers", "no Temporal is running")

	p.Run(`location.hash = "#/sweeps/p/nothing/latest"`)
	audit("an unknown sweep", `unknown sweep "nothing"`)
	p.Run("localStorage.clear()")
	audit("without a token", "needs its token")
	p.Do(chromedp.SendKeys(chromedp.CSS("input"), token+"\r"))
	p.Press("Sweeps")
	p.Shows("24 of 24 trials")
	proxy.CloseClientConnections()
	proxy.Close()
	audit("disconnected", "does not answer", "24 of 24 trials")
}

func TestTypedConditionsAreSplitAsMeant(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, programs(t)).URL, "")
	for text, want := range map[string][]string{
		"":                          {},
		"a = 1  b>= 2 word":         {"a=1", "b>=2", "word"},
		"opt!= clip == 1 c=":        {"opt!=", "clip=1", "c="},
		`a='x y' "two words" it's`:  {"a=x y", "two words", "it's"},
		`sizes=[32, 32] b="=1 \"!"`: {"sizes=[32, 32]", `b==1 "!`},
	} {
		got := browser.Eval[[][]string](p, fmt.Sprintf(`import("./conditions.js").then(({conditionsOf, textOf}) => {
			const conditions = conditionsOf(%q);
			return [conditions, conditionsOf(textOf(conditions))];
		})`, text))
		if !slices.Equal(got[0], want) || !slices.Equal(got[1], want) {
			t.Errorf("%s gives %q, and once shown again %q", text, got[0], got[1])
		}
	}
}

func TestMistakesShowWhereTheyWereMadeAndBackKeepsThePlace(t *testing.T) {
	t.Parallel()
	l := lab.New(t, "study: command\ncommand: [train, '{args}']\nmetric: loss\nseeds: 1\nparams: {lr: [0.123451, 0.123459], opt: [momentum, adagrad, adadelta, rmsprop, nesterov, adafactor, shampoo, lookahead]}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		return &trial.Result{Status: trial.OK, Values: map[string]any{"loss": tr.Params.Float("lr") + float64(len(tr.Params["opt"]))}}
	})
	p := open(t, serve(t, l).URL, sweepPage)
	p.Look(900, "light")
	p.Shows("0.123451", "0.123459", "Running time")
	p.Await(`document.querySelectorAll('[data-name="metric-by-opt"] text.x').length === 8`)

	p.Run(`scrollTo(0, 500); document.querySelector("td a").click()`)
	p.Shows("Parameters and means")
	p.Run("history.back()")
	p.Shows("Running time")
	p.Await("scrollY === 500")

	p.Run(`document.querySelector("search input").focus()`)
	p.Do(chromedp.KeyEvent("otp=sgd\r"))
	p.Shows(`did you mean "opt"`)
	p.Await(`document.activeElement.matches("search input") && !document.querySelector("table, figure")`)
	p.Press("Clear")
	p.Shows("16 of 16 configurations")

	p.Run(`location.hash = "#/compare?item=p/s/latest&item=p/gone/latest"`)
	p.Press("Remove: p/gone")
	p.Shows("Parameters and means")
	p.Run(`localStorage.setItem("pcsweep token /", "old")`)
	p.Shows("is wrong")
}
