//go:build unix && !noserver

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/browser"
)

// servedLink is a dashboard's link, taken apart.
type servedLink struct{ whole, base, token string }

func parseLink(t *testing.T, link string) servedLink {
	address := Must(url.Parse(link))(t)
	return servedLink{link, "http://" + address.Host, address.Query().Get("token")}
}

// dashboardOf returns the link that run or up has printed.
func dashboardOf(p *process) servedLink {
	return parseLink(p.t, regexp.MustCompile(`Dashboard: (\S+)`).FindStringSubmatch(p.says("Dashboard: ").err.String())[1])
}

func (u *user) ui(args ...string) servedLink {
	p := u.start(append([]string{"ui"}, args...)...).says("Ctrl-C stops")
	Eventually(u.t, "the link", func() error {
		if !strings.HasSuffix(p.out.String(), "\n") {
			return io.ErrUnexpectedEOF
		}
		return nil
	})
	return parseLink(u.t, strings.TrimSuffix(p.out.String(), "\n")) // a second line would not parse
}

func (link servedLink) send(t *testing.T, method, path string) (status int, body []byte) {
	t.Helper()
	request := Must(http.NewRequestWithContext(t.Context(), method, link.base+"/api/v1/"+path, nil))(t)
	request.Header.Set("Authorization", "Bearer "+link.token)
	response, err := http.DefaultClient.Do(request)
	Check(t, err)
	defer response.Body.Close()
	return response.StatusCode, Must(io.ReadAll(response.Body))(t)
}

func ask[T any](t *testing.T, link servedLink, path string) (value T) {
	t.Helper()
	status, body := link.send(t, http.MethodGet, path)
	if status != http.StatusOK || json.Unmarshal(body, &value) != nil {
		t.Fatalf("%s gave %d: %s", path, status, body)
	}
	return value
}

func TestUIServesAStoreOfTheFirstReleaseAlone(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	link := u.ui()
	listed := decode[[]state](u.ok("list", "--json"))
	sweeps := ask[[]state](t, link, "sweeps")
	if len(sweeps) != len(listed) {
		t.Fatalf("it lists %+v, and the command %+v", sweeps, listed)
	}
	for i, s := range sweeps {
		if s.Run != listed[i].Run || s.Status != listed[i].Status || s.Trials != listed[i].Trials {
			t.Errorf("it lists %+v, and the command %+v", s, listed[i])
		}
		run := "sweeps/" + s.Name + "/runs/latest/"
		for _, panel := range strings.Fields("contents answer leaderboard curves parallel figures timeline") {
			ask[any](t, link, run+panel)
		}
		trials := ask[[]row](t, link, run+"tables/trials")
		if !reflect.DeepEqual(trials, u.table(s.Name, "trials")) {
			t.Errorf("the trials of %s differ from those that results gives", s.Name)
		}
		if len(trials) == 0 {
			continue
		}
		page := ask[struct{ Explanations []any }](t, link, fmt.Sprint(run, "trials/", trials[0]["trial_id"]))
		if s.Name == "explained" && len(page.Explanations) == 0 {
			t.Error("an explained trial shows no explanation")
		}
	}
	if schedules := ask[[]row](t, link, "schedules"); len(schedules) != 1 || schedules[0]["cron"] == "" {
		t.Errorf("the schedules are %v", schedules)
	}
	if status, body := link.send(t, http.MethodPost, "sweeps/command/runs/latest/actions/retry"); status != http.StatusConflict || !strings.Contains(string(body), "pcsweep up") {
		t.Errorf("a retry gave %d: %s", status, body)
	}

	u.start("ui", "--port", Must(url.Parse(link.base))(t).Port()).exits(1).says("address already in use")
	u.start("ui", "--url", "lab.example").exits(2).says("https://lab.example/pcsweep")
}

// steppingProgram reports an epoch whenever a file appears. Its trials of x = 3 fail until they are mended.
const steppingProgram = `[ "$2" = 3 ] && [ ! -e "$1/mended" ] && { echo "x is too large"; exit 1; }
for step in 1 2; do
  echo "waiting for step $step"
  until [ "$2" = 3 ] || [ -e "$1/$2-$step" ]; do sleep 0.1; done
  echo "{\"epoch\": $step, \"score\": 0.$2$step}" >>"$PCSWEEP_METRICS"
done`

func TestWatchingAndSteeringInTheDashboard(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	browser.Axe(t)
	p := browser.NewPage(t)
	u := newUser(t)
	gates := t.TempDir()
	allow := func(name string) { Check(t, os.WriteFile(gates+"/"+name, nil, 0o600)) }
	p.Do(chromedp.Navigate(dashboardOf(u.start("up", "--slots", "4").says("Ready")).whole))
	p.Shows("has no sweep yet")

	u.write("step.sh", steppingProgram)
	u.write("s.yaml", commandStudy+fmt.Sprintf("command: [sh, step.sh, %q, '{x}']\nseeds: 1\nparams: {x: [1, 2, 3, 4]}", gates))
	link := dashboardOf(u.ok("run", "s.yaml", "--detach"))
	p.Shows("running")
	p.Do(chromedp.Navigate(link.whole + "?where=x%3C4"))
	p.Run("window.confirm = () => true; window.sameDocument = true")
	allow("2-1")
	p.Shows("Running now", "0.21", "x is too large", "Temporal UI")
	p.Audit("a running sweep")
	allow("2-2")
	p.Shows("x 2 ranks first", "2 of 2 configurations")
	p.Await(`sameDocument && document.querySelector("search input").value === "x<4"`)

	p.Press("Pause")
	u.awaitStatus("s", "paused")
	p.Press("Resume")
	u.awaitStatus("s", "running")

	p.Press("Workers")
	p.Shows("s, trial ", "2 of 4")
	p.Audit("workers")
	p.Press("s, trial ")
	p.Shows("waiting for step 1")
	x := browser.Eval[string](p, `document.querySelector('[aria-label="Parameters"] dd').textContent`)
	allow(x + "-1")
	p.Shows("waiting for step 2", "score by epoch")
	p.Press("Cancel trial")
	p.Shows("Error", "cancelled")

	p.Run("history.go(-2)")
	p.Press("Cancel")
	u.awaitStatus("s", "cancelled")
	for _, name := range strings.Fields("mended 1-1 1-2 4-1 4-2") {
		allow(name)
	}
	p.Press("Run the rest")
	p.Shows("completed", "4 of 4 trials", "x 4 ranks first")
	if trials := u.table("s", "trials"); trials[1]["reused"] != true || trials[2]["reused"] != false {
		t.Errorf("want the finished trial reused and the failed one computed, got %v", trials)
	}
	p.Press("All runs")
	p.Shows("The leader, run by run", "cancelled")
	p.Audit("runs")
}

func TestTheDashboardOfACluster(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "PCSWEEP_UI_TOKEN=chosen", "PCSWEEP_TEMPORAL_UI=http://127.0.0.1:1")
	link := tm.ui()
	if link.token != "" {
		t.Errorf("the link %s shows the token that the user has chosen", link.whole)
	}
	link.token = "chosen"
	awaits := func(path string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			Eventually(t, path+" to have "+text, func() error {
				if _, body := link.send(t, http.MethodGet, path); !strings.Contains(string(body), text) {
					return fmt.Errorf("%s", body)
				}
				return nil
			})
		}
	}

	tm.worker("only")
	run := tm.start("run", tm.write("s.yaml", toy+"seeds: 1\npool: big\nparams: {epochs: 1}"), "--project", "other")
	own := dashboardOf(run)
	own.token = link.token
	ask[[]state](t, own, "sweeps")
	awaits("workers", `"name":"only","state":"ready"`, `"unserved_pools":["big"]`, "http://127.0.0.1:1/namespaces/default/workflows/other%2Fs/")

	// The pages go on from the store while Temporal is away, and steer again when it is back.
	tm.server.Kill()
	awaits("about", "until Temporal answers")
	awaits("sweeps", `"project":"other"`)
	const cancel = "sweeps/s/runs/latest/actions/cancel?project=other"
	if status, body := link.send(t, http.MethodPost, cancel); status != http.StatusConflict {
		t.Errorf("a cancel gave %d: %s", status, body)
	}
	tm.server.Start()
	Eventually(t, "a cancel", func() error {
		if status, body := link.send(t, http.MethodPost, cancel); status != http.StatusOK {
			return fmt.Errorf("%s", body)
		}
		return nil
	})
	run.exits(1).says("cancelled")
}

func TestAPageSeesTheEndOfTheRunThatServesIt(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	p := browser.NewPage(t)
	u := newUser(t)
	gates := t.TempDir()
	u.write("step.sh", steppingProgram)
	run := u.start("run", u.write("s.yaml", commandStudy+fmt.Sprintf("command: [sh, step.sh, %q, '{x}']\nseeds: 1\nparams: {x: 1}", gates)))
	p.Do(chromedp.Navigate(dashboardOf(run).whole))
	Check(t, os.WriteFile(gates+"/1-1", nil, 0o600))
	p.Shows("Running now", "0.11")
	Check(t, os.WriteFile(gates+"/1-2", nil, 0o600))
	run.exits(0)
	p.Shows("does not answer", "completed", "1 of 1 trials")
}
