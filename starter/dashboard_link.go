package starter

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// pageOf returns the address of a run's page, or "" if no dashboard is known.
// It has no token, since all who can read a workflow see it.
func (c *connection) pageOf(run protocol.Run) string {
	base := os.Getenv("PCSWEEP_UI_URL")
	if c.local != nil {
		base = c.local.Dashboard
	}
	base, _, _ = strings.Cut(base, "#")
	base, _, _ = strings.Cut(base, "?") // an address that was copied may have its token there
	if base == "" {
		return ""
	}
	return strings.TrimRight(base, "/") + "/" + pageFragment(run)
}

func pageFragment(run protocol.Run) string {
	return fmt.Sprintf("#/sweeps/%s/%s/%s", url.PathEscape(run.Project), url.PathEscape(run.Name), url.PathEscape(run.ID))
}

// dashboard returns that of the home's server.
func (c *connection) dashboard() servedDashboard {
	return servedDashboard{address: c.local.Dashboard, token: c.local.Token}
}

// showDashboard prints the link to a run's page. Where neither the home nor the
// cluster has a dashboard, it serves one for as long as the connection lasts.
func (a *app) showDashboard(ctx context.Context, c *connection, s stored, detached bool) {
	link := c.pageOf(s.Run.Run)
	switch {
	case link != "" && c.local != nil:
		link = c.dashboard().link() + pageFragment(s.Run.Run)
	case link == "" && detached:
		return
	case link == "":
		served, err := a.serveDashboard(ctx, s.repo.Store, uiOptions{})
		if err != nil { // the sweep does not need it
			a.console.Printf("%v", err)
			return
		}
		c.closes = append(c.closes, served.stop)
		link = served.link() + pageFragment(s.Run.Run)
	}
	a.console.Printf("Dashboard: %s", link)
}
