package dashboard_test

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestBadRequestsSayWhatToDo(t *testing.T) {
	l := programs(t)
	r := serve(t, l)
	for path, want := range map[string]string{
		"/api/v1/sweeps/z/runs/latest":                           `404 unknown sweep \"z\"`,
		"/api/v1/sweeps/..%2F..%2Fx/runs/latest":                 "404 unknown sweep",
		latest + "?project=../..":                                "404 unknown project",
		"/api/v1/sweeps/s/runs/1999":                             "404 unknown run",
		latest + "/tables/trial":                                 `404 did you mean \"trials\"`,
		latest + "/tables/epochs?sort=loss":                      "400 too long to be sorted",
		latest + "/tables/trials?format=xml":                     "422 csv",
		latest + "/leaderboard?where=optimiser%3Dsgd":            `400 did you mean \"Optimizer\"`,
		latest + "/leaderboard?where=lr%3Ebig":                   "400 is not a number",
		latest + "/leaderboard?dataset=x":                        "404 unknown data set",
		latest + "/leaderboard?offset=-1":                        "422 offset",
		latest + "/figures?across=lr&up=lr":                      "400 two different",
		latest + "/trials/" + strings.Repeat("0", 32):            "404 unknown trial",
		latest + "/trials/" + l.Trials[0].ID + "/output?path=..": "404 unknown output",
		"/api/v1/compare?item=s":                                 "400 is not PROJECT/NAME/RUN",
		"/api/v1/compare?item=p/s/latest/abc":                    "404 unknown configuration",
	} {
		status, words, _ := strings.Cut(want, " ")
		if got := r.send(http.MethodGet, path); fmt.Sprint(got.status) != status || !strings.Contains(got.body, words) {
			t.Errorf("%s gave %d: %s", path, got.status, got.body)
		}
	}

	first := l.Run.ID
	l.Again()
	for run, want := range map[string]string{"latest": "no Temporal", first: "a later run"} {
		if got := r.send(http.MethodPost, "/api/v1/sweeps/s/runs/"+run+"/actions/cancel"); got.status != http.StatusConflict || !strings.Contains(got.body, want) {
			t.Errorf("cancelling %s gave %d: %s", run, got.status, got.body)
		}
	}
}

type board struct {
	Selected, Total int
	Rows            []struct {
		ConfigID  string `json:"config_id"`
		Rank      int
		GroupSize int `json:"group_size"`
		Params    row
	}
}

func TestOneSelectionFiltersEveryPanel(t *testing.T) {
	l := networks(t)
	r := serve(t, l)
	summary := l.Table("summary")
	conditions := map[string]func(table.Record) bool{
		"FREEZE>=2":             func(row table.Record) bool { return row.Number("freeze") >= 2 },
		"freeze!=":              func(row table.Record) bool { return row.Cell("freeze") != nil },
		"variance<1":            func(row table.Record) bool { return row.Number("variance") < 1 },
		"variance=.50":          func(row table.Record) bool { return row.Number("variance") == 0.5 },
		"Init":                  func(row table.Record) bool { return row.Text("method") == "pcsinit" },
		"test_accuracy>0.5":     func(row table.Record) bool { return row.Number("test_accuracy_mean") > 0.5 },
		"method=PCA-NN":         func(row table.Record) bool { return row.Text("method") == "pca-nn" },
		"test_loss_mean<=0.693": func(row table.Record) bool { return row.Number("test_loss_mean") <= 0.693 },
	}
	names := slices.Sorted(maps.Keys(conditions))
	rapid.Check(t, func(draw *rapid.T) {
		where := rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, 3, rapid.ID).Draw(draw, "where")
		want := map[string]bool{}
		for _, row := range summary {
			if !slices.ContainsFunc(where, func(name string) bool { return !conditions[name](row) }) {
				want[row.Text("config_id")] = true
			}
		}
		query := "?" + url.Values{"where": where}.Encode()
		if got := get[board](r, latest+"/leaderboard"+query); got.Selected != len(want) {
			draw.Fatalf("%d are selected, want %d", got.Selected, len(want))
		}
		panel := rapid.SampledFrom([]string{"leaderboard", "figures", "tables/trials"}).Draw(draw, "panel")
		answer := r.send(http.MethodGet, latest+"/"+panel+query)
		for _, row := range summary {
			id := row.Text("config_id")
			if shown := strings.Contains(answer.body, `"`+id+`"`); shown && !want[id] || panel != "figures" && shown != want[id] {
				draw.Fatalf("%s gave %d, and showing %s is %v", panel, answer.status, id, shown)
			}
		}
	})
}

func TestSortingGroupingAndPaging(t *testing.T) {
	r := serve(t, programs(t))
	show := func(query string) (text string) {
		for _, row := range get[board](r, latest+"/leaderboard?"+query).Rows {
			text += fmt.Sprintf("%d:%.4s,%v,%d ", row.Rank, row.Params["Optimizer"], row.Params["lr"], row.GroupSize)
		}
		return text
	}
	for query, want := range map[string]string{
		"where=optimizer%3Dsgd&where=Optimizer%3Dadam": "1:sgd,0.1,0 2:adam,1,0 4:adam,0.1,0 8:sgd,1,0 ",
		"sort=loss&limit=2":                            "8:sgd,1,0 1:sgd,0.1,0 ",
		"sort=-rank&offset=6":                          "2:adam,1,0 1:sgd,0.1,0 ",
		"group=lr":                                     "1:sgd,0.1,4 2:adam,1,4 ",
		"offset=99":                                    "",
	} {
		if got := show(query); got != want {
			t.Errorf("%s gave %q, want %q", query, got, want)
		}
	}
	got := r.send(http.MethodGet, latest+"/tables/trials?sort=-seed&offset=7&limit=2")
	if got.header.Get("X-Total-Count") != "24" || strings.Count(got.body, `"seed":2`) != 1 || strings.Count(got.body, `"seed":1`) != 1 {
		t.Errorf("got %v and %s", got.header, got.body)
	}
}

func TestTheAnswerGroupsFailuresAndSaysWhyTheyRankBehind(t *testing.T) {
	got := get[struct {
		Finding  string
		Failures []struct {
			Cause string
			Count int
		}
	}](serve(t, programs(t)), latest+"/answer")
	if !strings.HasPrefix(got.Finding, "Optimizer sgd, lr 0.1 ranks first") || !strings.Contains(got.Finding, "2 of its 3 seeds failed") {
		t.Error(got.Finding)
	}
	if len(got.Failures) != 1 || got.Failures[0].Count != 2 || !strings.Contains(got.Failures[0].Cause, "Traceback\n") {
		t.Errorf("got %+v", got.Failures)
	}
}

func TestComparingGivesTheTablesDifferences(t *testing.T) {
	l := networks(t)
	r := serve(t, l)
	for _, want := range l.Table("comparisons") {
		items := url.Values{"item": {"p/s/latest/" + want.Text("baseline_config_id"), "p/s/latest/" + want.Text("config_id")}}
		got := get[struct {
			Items []struct {
				Paired struct {
					P          float64
					Difference struct{ Mean, Low float64 }
				}
			}
		}](r, "/api/v1/compare?"+items.Encode()).Items[1].Paired
		low := max(want.Number("corrected_ci_low"), -1)
		if got.Difference.Mean != want.Number("difference") || got.Difference.Low != low || got.P != want.Number("p") {
			t.Errorf("got %+v, want %v", got, want.Row)
		}
	}
}

type figure struct {
	Marks []struct {
		Points []struct{ X, Y, Low, High float64 }
	}
}

func TestABrowserNeverGetsAllTheEpochsNorAnImpossibleBand(t *testing.T) {
	const epochs = 50_000
	l := lab.New(t, "study: command\ncommand: [train, '{args}']\nmetric: accuracy\nseeds: 2\nparams: {lr: 1}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		score := 0.5 + 0.4*float64(tr.Seed)
		return &trial.Result{Status: trial.OK, Values: map[string]any{"accuracy": score}, Epochs: map[string][]float64{"accuracy": slices.Repeat([]float64{score}, epochs)}}
	})
	r := serve(t, l)
	points := get[[]figure](r, latest+"/curves")[0].Marks[0].Points
	last := points[len(points)-1]
	if len(points) > 200 || last.X != epochs || math.Abs(last.Y-0.7) > 1e-12 || last.Low != 0 || last.High != 1 {
		t.Errorf("%d points end with %+v", len(points), last)
	}
	if size := len(r.send(http.MethodGet, latest+"/trials/"+l.Trials[0].ID).body); size > 20_000 {
		t.Errorf("a trial takes %d bytes", size)
	}
}

// Each panel must answer for every kind of sweep, whether none, some or all of its trials have finished.
func TestEveryPanelOfEveryStudy(t *testing.T) {
	for _, file := range []string{
		lab.Toy + "seeds: 1\nparams: {method: pca-nn, epochs: 1}",
		lab.Toy + "seeds: 2\nsplit: {validation: 0.2}\nparams: {epochs: 2, learning_rate: [0.01, 1e30], subset: [0.2, 0.5]}",
		"study: pcr\ndatasets: [{generate: isotropic}]\nseeds: 2\nparams: {train_rows: 20, gamma: [0.5, 2], components: [2, 5]}",
	} {
		l := lab.New(t, file)
		for _, upTo := range []int{0, 1, len(l.Trials)} {
			for _, tr := range l.Trials[:upTo] {
				l.Save(tr, l.Train(tr))
			}
			r := serve(t, l)
			for _, panel := range strings.Fields("contents answer leaderboard curves parallel figures timeline running tables/summary trials/" + l.Trials[0].ID) {
				get[any](r, latest+"/"+panel)
			}
			if got := get[board](r, latest+"/leaderboard"); got.Total != len(l.Table("summary")) {
				t.Errorf("%s: %d rows after %d trials", file, got.Total, upTo)
			}
		}
	}
}

func TestAConditionIsWrittenAsTheSweepFileHasIt(t *testing.T) {
	l := lab.New(t, "study: command\ncommand: [train, '{args}']\nmetric: loss\nseeds: 1\nparams: {opt: [SGD, sgd], rank: [40, 80], +model.sizes: [[32, 32], [8]], clip: [null, 1]}")
	r := serve(t, l.SaveAll(func(sweep.Trial) *trial.Result {
		return &trial.Result{Status: trial.OK, Values: map[string]any{"loss": 1.0}}
	}))
	for where, want := range map[string]int{
		"opt=SGD": 8, "opt==sgd": 8, "opt=Sgd": 16, "rank=40": 8, "param_rank>50": 8,
		"+model.sizes=[32, 32]": 8, "model.sizes=[32,32]": 8, "clip=null": 8, "clip!=": 8,
	} {
		if got := get[board](r, latest+"/leaderboard?where="+url.QueryEscape(where)).Selected; got != want {
			t.Errorf("%s selects %d, want %d", where, got, want)
		}
	}
}

func TestComparingSaysWhenTrialsAreTheSame(t *testing.T) {
	l := networks(t)
	first := l.Run.ID
	l.Source() // which uploads what has been saved
	got := serve(t, l.Again().TrainAll()).send(http.MethodGet, "/api/v1/compare?item=p/s/latest&item=p/s/"+first)
	if !strings.Contains(got.body, "the same stored trials") {
		t.Errorf("got %.300s", got.body)
	}
}
