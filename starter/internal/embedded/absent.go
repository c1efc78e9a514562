//go:build noserver

package embedded

import (
	"context"
	"errors"
)

// Present says whether this build has the server.
const Present = false

// Start fails, since this build has no server.
func Start(context.Context, Options) (*Server, error) {
	return nil, errors.New("this build has no embedded Temporal; name a cluster with --temporal or TEMPORAL_ADDRESS")
}
