package artifacts_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	*variable = value
	t.Cleanup(func() { *variable = before })
}

// mockS3 opens a store whose requests all go to a handler on loopback.
func mockS3(t *testing.T, env map[string]string, handler http.HandlerFunc) (artifacts.Store, error) {
	mock := httptest.NewServer(handler)
	t.Cleanup(mock.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_ENDPOINT_URL", mock.URL)
	t.Setenv("AWS_REGION", "us-east-1")
	for name, value := range env {
		t.Setenv(name, value)
	}
	return artifacts.Open("s3://bucket")
}

func TestAStalledTransferEndsWithItsCause(t *testing.T) {
	Slow(t)
	replace(t, artifacts.StallTimeout, 300*time.Millisecond)
	s := Must(mockS3(t, nil, func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		out.Header().Set("Content-Length", "1000")
		fmt.Fprint(out, "the start")
		Check(t, http.NewResponseController(out).Flush())
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))(t)
	_, readErr := get(t, s, "key")
	_, rangeErr := artifacts.GetRange(t.Context(), s, "key", 0, 1000)
	_, listErr := s.List(t.Context(), "folder")
	for _, err := range []error{readErr, rangeErr, listErr} {
		wantError(t, err, artifacts.ErrUnavailable)
		if !strings.Contains(fmt.Sprint(err), "stalled for 300ms") {
			t.Errorf("got %v", err)
		}
	}
}

func TestCredentialsThatAreNamedAreUsedOrRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	Check(t, os.WriteFile(file, []byte("[good]\naws_access_key_id = GOOD\naws_secret_access_key = s\n[role]\nrole_arn = arn:aws:iam::0:role/r\n"), 0o600))
	for want, env := range map[string]map[string]string{
		"Credential=GOOD/":            {"AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "good"},
		`profile "role" has no keys`:  {"AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "role"},
		`profile "typo"`:              {"AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "typo"},
		`profile "filed" has no keys`: {"AWS_PROFILE": "filed"},
		"set both":                    {"AWS_ACCESS_KEY_ID": "half"},
		"no credentials were found":   nil,
	} {
		t.Run(want, func(t *testing.T) {
			s, err := mockS3(t, env, func(out http.ResponseWriter, r *http.Request) {
				out.WriteHeader(http.StatusForbidden)
				fmt.Fprintf(out, "<Error><Code>AccessDenied</Code><Message>denied to %s</Message></Error>", r.Header.Get("Authorization"))
			})
			if err == nil {
				_, err = get(t, s, "key")
			}
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// An NFS client remembers that a name is absent, until it has opened the folder again.
func TestARememberedAbsenceHidesNothing(t *testing.T) {
	root := t.TempDir()
	s := Must(artifacts.Open(root))(t)
	Check(t, s.Put(t.Context(), "a/b/key", bytes.NewReader([]byte("there")), 5))
	absent := map[string]bool{}
	replace(t, artifacts.OpenFile, func(path string) (*os.File, error) {
		for name := range absent {
			if strings.HasPrefix(path, name) {
				return nil, fs.ErrNotExist
			}
		}
		for name := range absent {
			if filepath.Dir(name) == path {
				delete(absent, name)
			}
		}
		return os.Open(path)
	})
	for _, name := range []string{"a/b/key", "a/b", "a"} {
		absent[filepath.Join(root, name)] = true
		content := Must(get(t, s, "a/b/key"))(t)
		absent[filepath.Join(root, name)] = true
		if names := Must(s.List(t.Context(), "a/b"))(t); content != "there" || len(names) != 1 {
			t.Errorf("with %s absent, got %q and %q", name, content, names)
		}
	}
	_, err := get(t, s, "a/c/key")
	wantError(t, err, artifacts.ErrNotFound)
}
