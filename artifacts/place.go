package artifacts

import (
	"path"
	"regexp"
	"strings"
)

// Place is what a key says of its object.
type Place struct {
	// Folder is the key's first part, or "other" outside this release's layout.
	Folder string
	// Item is equal for objects that are of use only together, such as a table's
	// blocks. It is empty for the store's id and outside the layout.
	Item string
	// Project and Sweep are set for a schedule, and with Run for a run's objects.
	Project, Sweep, Run string
}

var (
	shardedKey    = regexp.MustCompile(`^(prepared|trials|models|explanations|logs)/[0-9a-f]{2}/[0-9a-f]{32}\.arrows$|^files/[0-9a-f]{64}$`)
	groupedKey    = regexp.MustCompile(`^(data/[0-9a-f]{32,}/[0-9a-z]+\.arrows|strikes/[0-9a-f]{32}/[0-9A-Z]+|outputs/[0-9a-f]{32}/[0-9a-f]{64})$`)
	segmentKey    = regexp.MustCompile(`^segments/[0-9a-f]{32}/[^/_]+(_[0-9a-z]+){1,2}\.seg$`)
	indexKey      = regexp.MustCompile(`^index/[0-9a-f]{32}/\d+-[0-9a-z]+\.idx$`)
	checkpointKey = regexp.MustCompile(`^checkpoints/[0-9a-f]{32}/\d+-([0-9a-f]{32})(?:\.kept)?\.arrows$`)
	runID         = regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}Z-[0-9a-z]+$`)
)

// IsRunID tells a run's folder from what a user keeps beside it.
func IsRunID(name string) bool { return runID.MatchString(name) }

// PlaceOf reads a key.
func PlaceOf(key string) Place {
	parts := strings.SplitN(key, "/", 5)
	p := Place{Folder: parts[0]}
	switch {
	case key == StoreKey:
	case shardedKey.MatchString(key), segmentKey.MatchString(key):
		p.Item = key
	case groupedKey.MatchString(key), indexKey.MatchString(key):
		p.Item = path.Dir(key)
	case checkpointKey.MatchString(key):
		p.Item = CheckpointsItem(checkpointKey.FindStringSubmatch(key)[1])
	case len(parts) == 5 && IsRunID(parts[3]) && key == string(Run(parts[1], parts[2], parts[3]))+"/"+parts[4]:
		p.Item = string(Run(parts[1], parts[2], parts[3]))
		p.Project = parts[1]
		p.Sweep = parts[2]
		p.Run = parts[3]
	case len(parts) == 3 && key == ScheduleKey(parts[1], strings.TrimSuffix(parts[2], ".json")):
		p.Item, p.Project, p.Sweep = key, parts[1], strings.TrimSuffix(parts[2], ".json")
	default:
		p.Folder = "other"
	}
	return p
}

// mayBeLinked reports whether a link with this key may put a part of the store on another
// disk. Any deeper link is the user's, and what it leads to is never ours to delete.
func mayBeLinked(key string) bool {
	return strings.Count(key, "/") < 3 || strings.Count(key, "/") == 3 && IsRunID(path.Base(key))
}

// CheckpointsItem is the Item of a trial's checkpoints. That of its strikes is their folder.
func CheckpointsItem(trial string) string { return "checkpoints of " + trial }
