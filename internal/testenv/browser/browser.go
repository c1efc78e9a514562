// Package browser gives tests a real browser.
package browser

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

// Open starts a headless Chromium that can reach only loopback, and returns a tab.
func Open(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	limited, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	browser, stop := chromedp.NewExecAllocator(limited, options...)
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(func() {
		closeTab()
		stop()
		cancel()
	})
	return tab
}
