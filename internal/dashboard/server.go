// Package dashboard serves the pages on which a sweep is watched and steered, and the JSON API behind them.
//
// It reads the store through the view layer, and knows Temporal only as a Cluster. The server
// computes every number; the scripts in web only draw them.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/trial"
)

//go:generate go run ./gen web/api.d.ts

//go:embed web/*.html web/*.css web/*.js
var web embed.FS

const apiRoot = "/api/v1"

// Options describe a dashboard.
type Options struct {
	Repo    *repo.Repo
	Cluster Cluster
	// Project is that of a request which names none.
	Project string
	// Token must come with every request to the API.
	Token string
	// URL, if set, is where a proxy serves the dashboard. Its host is then accepted beside loopback.
	URL      *url.URL
	ReadOnly bool
}

// Server is an http.Handler.
type Server struct {
	Options
	mux *http.ServeMux
	api huma.API

	runs     memo[*repo.Run]
	states   memo[runState]
	live     memo[map[string]*trial.Result]
	monitors monitors
	// lastAsked is when the API last had a request from a browser, in Unix milliseconds.
	lastAsked atomic.Int64
}

func init() { huma.DefaultArrayNullable = false } // see jsonFormat

// jsonFormat writes an empty list as [], where encoding/json would write null.
var jsonFormat = huma.Format{
	Marshal: func(w io.Writer, value any) error {
		return json.MarshalWrite(w, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	},
	Unmarshal: func(content []byte, into any) error { return json.Unmarshal(content, into) },
}

// New returns a dashboard. It reads nothing until it is asked.
func New(o Options) *Server {
	config := huma.DefaultConfig("pcsweep", protocol.Version())
	config.Formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
	config.Servers = []*huma.Server{{URL: "."}} // beside openapi.json, under whatever prefix
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	config.DocsPath = "" // that page would fetch scripts from elsewhere
	config.SchemasPath = ""
	config.CreateHooks = nil

	s := &Server{Options: o, mux: http.NewServeMux()}
	s.api = humago.NewWithPrefix(s.mux, apiRoot, config)
	s.addRoutes()
	pages, _ := fs.Sub(web, "web") // the name is valid
	files := http.FileServerFS(pages)
	s.mux.Handle("GET /{$}", files)
	s.mux.Handle("GET /{file}", files)
	return s
}

// Linger gives a page that is open the time to fetch how a sweep has ended. With none open, it returns at once.
func (s *Server) Linger(ctx context.Context) {
	const fewPolls = 3 * time.Second
	if time.Since(time.UnixMilli(s.lastAsked.Load())) > fewPolls {
		return
	}
	select {
	case <-time.After(fewPolls):
	case <-ctx.Done():
	}
}

// OpenAPI describes the API.
func (s *Server) OpenAPI() *huma.OpenAPI { return s.api.OpenAPI() }

func (s *Server) addRoutes() {
	const run = "/sweeps/{name}/runs/{run}"
	get(s, "/about", "The store, and whether sweeps can be steered", s.about)
	get(s, "/sweeps", "The latest run of every sweep", s.sweeps)
	get(s, "/sweeps/{name}/runs", "A sweep's latest runs, and its leaders over time", s.history)
	get(s, "/schedules", "Every schedule", s.schedules)
	get(s, "/workers", "The workers, and the sweeps that wait for a pool which nobody serves", s.workers)
	get(s, "/compare", "Configurations side by side, with paired differences from the first", s.compare)

	get(s, run, "How far a run is", s.state)
	get(s, run+"/contents", "What a run has to show, and a version that changes with its results", inRun(s, s.contents))
	get(s, run+"/answer", "What leads, by how much, and what has failed", inRun(s, s.answer))
	get(s, run+"/leaderboard", "Configurations with their intervals", inRun(s, s.leaderboard))
	get(s, run+"/curves", "Learning curves of the first configurations", inRun(s, s.curves))
	get(s, run+"/parallel", "Parallel coordinates", inRun(s, s.parallel))
	get(s, run+"/figures", "The report's figures", inRun(s, s.figures))
	get(s, run+"/timeline", "What each slot ran, and when", inRun(s, s.timeline))
	get(s, run+"/running", "The trials that are running, with their curves so far", inRun(s, s.running))
	get(s, run+"/trials/{trial}", "A trial", inRun(s, s.trial))
	get(s, run+"/trials/{trial}/log", "What a trial's program has printed", s.log)

	download(s, run+"/tables/{table}", "A result table, as `pcsweep results` gives it", s.table)
	download(s, run+"/report", "The offline report", s.report)
	download(s, run+"/trials/{trial}/output", "A file that a trial's program left", s.output)

	register(s, http.MethodPost, run+"/actions/{action}", "Pause, resume or cancel a run, or retry its failed trials in a new run", s.act)
	register(s, http.MethodPost, run+"/trials/{trial}/cancel", "Stop one trial", s.cancelTrial)
}

type body[T any] struct{ Body T }

func get[In, Out any](s *Server, path, summary string, handle func(context.Context, *In) (Out, error)) {
	register(s, http.MethodGet, path, summary, handle)
}

func register[In, Out any](s *Server, method, path, summary string, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, operation(method, path, summary), func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := handle(ctx, in)
		return &body[Out]{out}, withStatus(err)
	})
}

func operation(method, path, summary string) huma.Operation {
	return huma.Operation{Method: method, Path: path, Summary: summary, OperationID: huma.GenerateOperationID(method, path, struct{}{})}
}

// withStatus gives an error its HTTP status, and keeps its words, which say what to do.
func withStatus(err error) error {
	_, hasStatus := errors.AsType[huma.StatusError](err)
	_, refused := errors.AsType[Refusal](err)
	switch {
	case err == nil || hasStatus:
		return err
	case errors.Is(err, repo.ErrUnknown) || errors.Is(err, artifacts.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case refused:
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, artifacts.ErrUnavailable):
		return huma.Error503ServiceUnavailable(err.Error())
	}
	return huma.Error500InternalServerError(err.Error())
}
