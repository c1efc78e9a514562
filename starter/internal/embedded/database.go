//go:build !noserver

package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/server/common/config"
	driver "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
	_ "modernc.org/sqlite" // the driver that Temporal uses, under its own name
)

const retention = 7 * 24 * time.Hour

// openDatabase returns the database that has this server's schema, which its name tells.
func openDatabase(ctx context.Context, o Options) (*config.SQL, error) {
	path := filepath.Join(o.Dir, fmt.Sprintf("schema-%s-%s.db", schema.Version, schema.VisibilityVersion))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createDatabase(ctx, path); err != nil {
			return nil, err
		}
	}
	database := databaseAt(path, map[string]string{"mode": "rw", "journal_mode": "wal", "synchronous": "normal"})
	namespace, err := schema.NewNamespaceConfig(clusterName, Namespace, false, o.Attributes)
	if err != nil {
		return nil, err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	return database, schema.CreateNamespaces(database, namespace)
}

func databaseAt(path string, attributes map[string]string) *config.SQL {
	return &config.SQL{PluginName: driver.PluginName, DatabaseName: inURI(path), ConnectAttributes: attributes}
}

func inURI(path string) string { return (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() }

// createDatabase takes over the workflows and schedules of a database with another schema, if there is one.
// It works under another name, so that a kill leaves no half of a database.
func createDatabase(ctx context.Context, path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	fresh := path + ".new"
	for _, leftover := range []string{fresh, path + "-wal", path + "-shm"} {
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}
	if err := schema.SetupSchema(databaseAt(fresh, map[string]string{"mode": "rwc", "journal_mode": "off", "synchronous": "off"})); err != nil {
		return err
	}
	former, err := latestDatabase(dir)
	if err != nil {
		return err
	}
	if former == "" {
		return os.Rename(fresh, path)
	}
	if err := copyRows(ctx, former, fresh); err != nil {
		return fmt.Errorf("taking over %s, which is unchanged: %w", former, err)
	}
	if err := os.Rename(fresh, path); err != nil {
		return err
	}
	// The release that wrote it must not find it again, since it will be out of date.
	return os.Rename(former, former+".old")
}

// latestDatabase returns "" if a folder has none.
func latestDatabase(dir string) (latest string, err error) {
	entries, err := os.ReadDir(dir)
	var changed time.Time
	for _, entry := range entries {
		info, infoErr := entry.Info()
		matches, _ := filepath.Match("schema-*.db", entry.Name())
		if matches && infoErr == nil && info.ModTime().After(changed) {
			latest = filepath.Join(dir, entry.Name())
			changed = info.ModTime()
		}
	}
	return latest, err
}

// sharedColumns lists, for each plain table, the stored columns that both databases have.
const sharedColumns = `
SELECT t.name, group_concat('"' || new.name || '"')
FROM pragma_table_list AS t
JOIN pragma_table_xinfo(t.name, 'main') AS new
JOIN pragma_table_xinfo(t.name, 'former') AS old ON old.name = new.name
WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite_%' AND new.hidden = 0
GROUP BY t.name`

// copyRows stands in for migrations, which Temporal has only for half of its SQLite schema.
// Its changes add or drop tables and columns, and triggers fill the indexes of text.
func copyRows(ctx context.Context, from, to string) error {
	db, err := sql.Open("sqlite", "file:"+inURI(to))
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // a database is attached to one connection
	if _, err := db.ExecContext(ctx, "ATTACH ? AS former", "file:"+inURI(from)); err != nil {
		return err
	}
	rows, err := db.QueryContext(ctx, sharedColumns)
	if err != nil {
		return err
	}
	defer rows.Close()
	var script strings.Builder
	for rows.Next() {
		var table, columns string
		if err := rows.Scan(&table, &columns); err != nil {
			return err
		}
		// A new database has a row or two already.
		fmt.Fprintf(&script, "INSERT OR REPLACE INTO main.%[1]q (%[2]s) SELECT %[2]s FROM former.%[1]q;\n", table, columns)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, script.String())
	return err
}
