package shipping

import (
	"context"
	"os/exec"
	"strings"
)

// commitOf returns the git commit of a folder, with "-dirty" if tracked files differ from it, or "".
func commitOf(ctx context.Context, folder string) string {
	described, _ := exec.CommandContext(ctx, "git", "-C", folder, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*").Output()
	return strings.TrimSpace(string(described))
}
