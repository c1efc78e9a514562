package starter

import (
	"errors"
	"io/fs"
	"net"
	"os"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// advice returns the way out of an error from a layer that knows nothing of flags, or "".
func (s *settings) advice(err error) string {
	network, ofNetwork := errors.AsType[*net.OpError](err)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	switch {
	case ofNetwork && network.Op == "listen":
		return "choose another port or address, or stop the program that has this one"
	case errors.Is(err, errNoTemporal) && s.onCluster():
		return "check that --temporal or TEMPORAL_ADDRESS is the host:port of a running server; `pcsweep doctor` checks the whole set-up"
	case errors.Is(err, artifacts.ErrUnavailable) && ofNetwork:
		return "check AWS_ENDPOINT_URL, and that the server is running"
	case errors.Is(err, artifacts.ErrUnusable) && ofDisk:
		return "check the folder's path, permissions and free space, or name another with --home or --store"
	case errors.Is(err, repo.ErrUnknown) && s.hasNoHome():
		return "nothing has run in this folder; go to the one where the sweep ran, or give --home or --store"
	}
	return ""
}

// hasNoHome reports whether the store would be in a home that does not exist.
func (s *settings) hasNoHome() bool {
	_, err := os.Stat(s.homeDir)
	return s.store == "" && errors.Is(err, fs.ErrNotExist)
}
