package dashboard_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/dashboard"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

const token = "secret"

// noTemporal is the cluster of a dashboard that has only the store. e2e has the tests with a real one.
type noTemporal struct{ repo *repo.Repo }

var errAway = errors.New("no Temporal is running")

func (noTemporal) Reach(context.Context) error { return errAway }

func (n noTemporal) Observe(ctx context.Context, run *repo.Run) (dashboard.Observation, error) {
	var leaders view.LeadersSoFar
	counts, err := n.repo.Recount(ctx, run, leaders.Add)
	return dashboard.Observation{Status: protocol.Running, Trials: counts, Leaders: leaders}, err
}

func (noTemporal) Act(context.Context, *repo.Run, dashboard.Action) (string, error) {
	return "", dashboard.Refusal{Cause: errAway}
}

func (noTemporal) CancelTrial(context.Context, *repo.Run, string) (string, error) {
	return "", dashboard.Refusal{Cause: errAway}
}

func (noTemporal) Workers(context.Context) ([]dashboard.Worker, error) { return nil, nil }

func (noTemporal) Schedule(context.Context, repo.Name) (string, []time.Time, error) {
	return "", nil, errAway
}

// rig is a dashboard on a lab's store.
type rig struct {
	*httptest.Server
	t *testing.T
}

func serve(t *testing.T, l *lab.Lab, change ...func(*dashboard.Options)) rig {
	l.Source() // which uploads what has been saved
	o := dashboard.Options{Repo: l.Repo, Cluster: noTemporal{l.Repo}, Project: l.Run.Project, Token: token}
	for _, apply := range change {
		apply(&o)
	}
	server := httptest.NewServer(dashboard.New(o))
	t.Cleanup(server.Close)
	return rig{server, t}
}

const latest = "/api/v1/sweeps/s/runs/latest"

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes headers as names and values in turn.
func (r rig) send(method, path string, headers ...string) reply {
	request := Must(http.NewRequestWithContext(r.t.Context(), method, r.URL+path, nil))(r.t)
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.Client().Transport.RoundTrip(request)
	Check(r.t, err)
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(Must(io.ReadAll(response.Body))(r.t))}
}

func get[T any](r rig, path string) (value T) {
	r.t.Helper()
	got := r.send(http.MethodGet, path)
	if got.status != http.StatusOK {
		r.t.Fatalf("%s gave %d: %s", path, got.status, got.body)
	}
	Check(r.t, json.Unmarshal([]byte(got.body), &value))
	return value
}

type row = map[string]any

func networks(t *testing.T) *lab.Lab {
	return lab.New(t, lab.Toy+"seeds: 3\nparams: {method: [pcsinit, pca-nn], epochs: 5, freeze: [0, 2, 4], variance: [0.5, 0.7, 1]}").TrainAll()
}

// hostile would run a script if it were ever taken for markup.
const hostile = `<img src=x onerror=alert(1)>`

// programs has two seeds of sgd that fail alike, and leaves files that a browser could run.
func programs(t *testing.T) *lab.Lab {
	l := lab.New(t, "study: command\ncommand: [train, '{args}']\nmetric: loss\nseeds: 3\nparams: {Optimizer: [adam, sgd, '"+hostile+"', '=1+1'], lr: [0.1, 1]}")
	files := map[string]string{"page.html": "<script>alert(1)</script>", "plot.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"/>`}
	return l.SaveAll(func(tr sweep.Trial) *trial.Result {
		if tr.Params["Optimizer"] == "sgd" && tr.Params["lr"] == "1" && tr.Seed > 0 {
			return &trial.Result{Status: trial.Failed, Error: "it ended" + protocol.LogEnds + "Traceback" + protocol.LineBreak + "ValueError: " + hostile}
		}
		loss := float64(len(tr.Params["Optimizer"])) - tr.Params.Float("lr") + 0.01*float64(tr.Seed)*tr.Params.Float("lr")
		started := l.Run.Created.Add(time.Duration(tr.Seed) * time.Second)
		result := &trial.Result{
			Status: trial.OK, Values: map[string]any{"loss": loss}, Epochs: map[string][]float64{"loss": {loss + 2, loss + 1, loss}},
			Started: started, Finished: started.Add(time.Second), Worker: hostile,
		}
		for _, path := range []string{"page.html", "plot.svg"} {
			size := int64(len(files[path]))
			hash := Must(l.Repo.SaveOutput(t.Context(), tr.ID, io.NewSectionReader(strings.NewReader(files[path]), 0, size)))(t)
			result.Outputs = append(result.Outputs, trial.Output{Path: path, SHA256: hash, Bytes: size})
		}
		return result
	})
}
