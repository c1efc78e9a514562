package dashboard_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/dashboard"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
)

func TestEveryRouteNeedsTheTokenAndReadOnlyRefusesEveryAction(t *testing.T) {
	r := serve(t, lab.New(t, lab.Toy), func(o *dashboard.Options) { o.ReadOnly = true })
	paths := get[struct{ Paths map[string]map[string]any }](r, "/api/v1/openapi.json").Paths
	if paths["/sweeps"] == nil || paths["/sweeps/{name}/runs/{run}/tables/{table}"] == nil {
		t.Fatalf("the description has only %v", paths)
	}
	paths["/openapi.json"] = map[string]any{"get": nil}
	actions := 0
	for route, methods := range paths {
		path := "/api/v1" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x")
		for method := range methods {
			method = strings.ToUpper(method)
			for _, wrong := range []string{"", "Bearer ", "Bearer secre", "Bearer secrets", token} {
				if got := r.send(method, path+"?token="+token, "Authorization", wrong); got.status != http.StatusUnauthorized {
					t.Errorf("%s %s with %q gave %d", method, path, wrong, got.status)
				}
			}
			if method == http.MethodGet {
				continue
			}
			actions++
			if got := r.send(method, path); got.status != http.StatusForbidden || !strings.Contains(got.body, "--read-only") {
				t.Errorf("%s %s gave %d: %s", method, path, got.status, got.body)
			}
		}
	}
	if actions < 2 {
		t.Errorf("found %d actions", actions)
	}
}

func TestHostsOriginsAndPrefixes(t *testing.T) {
	r := serve(t, lab.New(t, lab.Toy), func(o *dashboard.Options) { o.URL = Must(url.Parse("https://lab.example/pc/"))(t) })
	for _, c := range []struct {
		path    string
		headers []string
		want    int
	}{
		{"/api/v1/sweeps", nil, 200},
		{"/api/v1/sweeps", []string{"Host", "localhost:9", "Origin", "http://localhost:9"}, 200},
		{"/api/v1/sweeps", []string{"Host", "[::1]:9"}, 200},
		{"/pc/api/v1/sweeps", []string{"Host", "lab.example", "Origin", "https://lab.example"}, 200},
		{"/pc/api/v1/sweeps", []string{"Authorization", ""}, 401},
		{"/pc/main.js", []string{"Authorization", ""}, 200},
		{"/pc", nil, 302},
		{"/", []string{"Host", "other.example"}, 403},
		{"/api/v1/sweeps", []string{"Host", "127.0.0.1.other.example"}, 403},
		{"/api/v1/sweeps", []string{"Origin", "http://other.example"}, 403},
		{"/api/v1/sweeps", []string{"Origin", "http://127.0.0.1:1"}, 403},
		{"/api/v1/sweeps", []string{"Origin", "null"}, 403},
	} {
		got := r.send(http.MethodGet, c.path, c.headers...)
		if got.status != c.want || !strings.Contains(got.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s with %v gave %d and %v", c.path, c.headers, got.status, got.header)
		}
	}
}

func TestNothingOfTheUsersIsServedAsAPage(t *testing.T) {
	l := programs(t)
	r := serve(t, l)
	output := latest + "/trials/" + l.Trials[0].ID + "/output?path="
	for path, want := range map[string]string{output + "page.html": "<script>alert(1)</script>", output + "plot.svg": "<svg", latest + "/report": "<!doctype html>"} {
		got := r.send(http.MethodGet, path)
		saved := strings.HasPrefix(got.header.Get("Content-Disposition"), "attachment") && got.header.Get("Content-Type") == "application/octet-stream"
		if !saved || !strings.HasPrefix(got.body, want) || !strings.Contains(got.header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s gave %v and %.50q", path, got.header, got.body)
		}
	}
	if csv := r.send(http.MethodGet, latest+"/tables/summary?format=csv").body; !strings.Contains(csv, ",'=1+1,") {
		t.Errorf("a spreadsheet would run %s", csv)
	}
}
