// Package embedded runs a Temporal server and its Web UI inside the process, on
// loopback. It is the only importer of the server, which the build tag noserver
// leaves out.
package embedded

import (
	"io"

	enumspb "go.temporal.io/api/enums/v1"
)

// Namespace is the server's one namespace.
const Namespace = "default"

// Options describe the server.
type Options struct {
	// Dir holds the SQLite database.
	Dir string
	Log io.Writer
	// Port is Temporal's, and any free one if it is 0. UIPort is the UI's, and if
	// it is 0, Temporal's usual one or else any free one.
	Port, UIPort int
	// Attributes are the search attributes of a new database.
	Attributes map[string]enumspb.IndexedValueType
}

// Server is a running server.
type Server struct {
	Address, UI string
	// Guarded says whether only this account may use them.
	Guarded bool
	stops   []func()
}

// Stop ends the UI and the server.
func (s *Server) Stop() {
	for i := len(s.stops) - 1; i >= 0; i-- {
		s.stops[i]()
	}
}
