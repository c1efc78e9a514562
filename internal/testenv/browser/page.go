package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	. "github.com/pcsweep/pcsweep/internal/testenv" //nolint:revive // as in the tests that this serves
)

// Page is a tab that is used as a person would. A script's error, an alert or a breach of the content policy fails the test.
type Page struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // chromedp's handle

	mu         sync.Mutex
	complaints []string
}

// NewPage opens a browser.
func NewPage(t *testing.T) *Page {
	p := &Page{t: t, tab: Open(t)}
	Check(t, chromedp.Listen(p.tab, p.note))
	t.Cleanup(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.complaints != nil {
			t.Errorf("the browser complained: %q", p.complaints)
		}
	})
	return p
}

func (p *Page) note(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.complaints = append(p.complaints, e.ExceptionDetails.Exception.Description)
	case *page.EventJavascriptDialogOpening:
		p.complaints = append(p.complaints, "a dialog: "+e.Message)
	case *log.EventEntryAdded:
		if e.Entry.Source != "network" && e.Entry.Level == "error" { // a test may ask for what is refused
			p.complaints = append(p.complaints, e.Entry.Text)
		}
	}
}

// Do runs some of chromedp's actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	Check(p.t, chromedp.Do(p.tab, actions...))
}

// Eval returns the value of an expression, or of the promise that it gives.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Must(chromedp.Run(p.tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)))(p.t)
}

// Run runs statements.
func (p *Page) Run(script string) {
	p.t.Helper()
	Eval[bool](p, "{"+script+"}; true")
}

// Await waits until an expression is true.
func (p *Page) Await(condition string) {
	p.t.Helper()
	Eventually(p.t, condition, func() error {
		if Eval[bool](p, "Boolean("+condition+")") {
			return nil
		}
		return errors.New(p.Text())
	})
}

// Text returns what the page shows.
func (p *Page) Text() string { return Eval[string](p, "document.body.innerText") }

// Shows waits for some texts, and then until nothing is loading.
func (p *Page) Shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.Await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
	p.Await(`!document.querySelector("[aria-busy=true]")`)
}

// Press waits for the first button or link whose name starts with a text, and presses Enter on it.
func (p *Page) Press(name string) {
	p.t.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll("a, button:enabled")].find(e => (e.ariaLabel ?? e.textContent).startsWith(%q))`, name)
	p.Await(find)
	p.Run(find + ".focus()")
	p.Do(chromedp.KeyEvent("\r"))
}

// Look sets the window's width, and the theme to "light" or "dark".
func (p *Page) Look(width int64, theme string) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, 900), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
		return err
	}))
	Eval[bool](p, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

// Audit fails the test if axe-core finds a fault, or the page is wider than its window.
func (p *Page) Audit(what string) {
	p.t.Helper()
	if Eval[bool](p, `typeof axe === "undefined"`) {
		p.Run(TextOf(p.t, Axe(p.t)))
	}
	faults := Eval[[]string](p, `axe.run().then(r => r.violations.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`)
	if Eval[bool](p, "document.documentElement.scrollWidth > innerWidth") {
		faults = append(faults, "it scrolls sideways")
	}
	if len(faults) > 0 {
		p.t.Errorf("%s:\n%s", what, strings.Join(faults, "\n"))
	}
}

// Axe returns the path of axe-core's script, or skips the test.
func Axe(t *testing.T) string {
	t.Helper()
	path := os.Getenv("PCSWEEP_AXE")
	if path == "" {
		t.Skip("needs axe-core: set PCSWEEP_AXE to its axe.min.js")
	}
	return path
}
