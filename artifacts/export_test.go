package artifacts

// These let the tests outside the package stand in for a slow network and for NFS.
var (
	StallTimeout = &stallTimeout
	OpenFile     = &openFile
)
