package starter

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// dashboardPage returns the address of a run's page, or "" if no dashboard is known.
// It has no token, since all who can read a workflow see it.
func (a *app) dashboardPage(c *connection, run protocol.Run) string { return c.pageOf(run) }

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
	return fmt.Sprintf("%s/#/sweeps/%s/%s/%s", strings.TrimRight(base, "/"), url.PathEscape(run.Project), url.PathEscape(run.Name), url.PathEscape(run.ID))
}
