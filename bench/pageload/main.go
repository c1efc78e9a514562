// Pageload opens a sweep's page of the dashboard in Chromium, and prints as JSON how long it takes to become usable.
//
// Usage: pageload LINK CONDITION
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/chromedp/chromedp"
)

// measure runs in the page. Its times count from the start of the navigation, and then from the change of selection.
const measure = `(async (condition) => {
	const until = async (holds) => {
		while (!holds()) await new Promise(requestAnimationFrame);
		return performance.now() / 1000;
	};
	const settled = (selector) => document.querySelector(selector)?.querySelector("[aria-busy=true]") === null;
	const count = () => document.querySelector("search output")?.textContent;
	const usable = await until(() => document.querySelector('[aria-label="Configurations"] td'));
	const whole = await until(() => settled("main"));
	const bytes = performance.getEntriesByType("resource").reduce((sum, entry) => sum + entry.encodedBodySize, 0);

	const before = count();
	const changed = performance.now() / 1000;
	location.hash += "?where=" + encodeURIComponent(condition);
	const selected = await until(() => count() !== before) - changed;
	const reselected = await until(() => settled("main")) - changed;
	return JSON.stringify({usable, whole, bytes, selected, reselected});
})`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: pageload LINK CONDITION")
	}
	times, err := load(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(times)
}

func load(link, condition string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1400, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	browser, stop := chromedp.NewExecAllocator(ctx, options...)
	defer stop()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	// The pause lets the browser finish starting.
	if err := chromedp.Do(tab, chromedp.Navigate("about:blank"), chromedp.Sleep(time.Second), chromedp.Navigate(link)); err != nil {
		return "", err
	}
	return chromedp.Run(tab, chromedp.Evaluate[string](measure+"("+strconv.Quote(condition)+")", chromedp.EvalAwaitPromise))
}
