package artifacts_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func put(t *testing.T, s artifacts.Store, key, content string) {
	t.Helper()
	Check(t, s.Put(t.Context(), key, strings.NewReader(content), int64(len(content))))
}

func get(t *testing.T, s artifacts.Store, key string) (string, error) {
	r, size, err := s.Get(t.Context(), key)
	if err != nil {
		return "", err
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	if err == nil && int64(len(content)) != size {
		err = fmt.Errorf("%d bytes, announced as %d", len(content), size)
	}
	return string(content), err
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

// plainStore has only the methods of Store, as one from another program may, and cannot seek.
type plainStore struct{ artifacts.Store }

func (s plainStore) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	r, size, err := s.Store.Get(ctx, key)
	return struct{ io.ReadCloser }{r}, size, err
}

var conformance = map[string]func(*testing.T, artifacts.Store){
	"round trip": func(t *testing.T, s artifacts.Store) {
		large := make([]byte, 20<<20) // more than one part of an upload
		Must(rand.NewChaCha8([32]byte{}).Read(large))(t)
		for key, content := range map[string]string{"a": "", "b/c d+é%20#&/e.arrow": "text", "large": string(large)} {
			put(t, s, key, "replaced")
			put(t, s, key, content)
			if Must(get(t, s, key))(t) != content {
				t.Errorf("%s changed", key)
			}
		}
	},
	"ranges": func(t *testing.T, s artifacts.Store) {
		put(t, s, "digits", "0123456789")
		put(t, s, "empty", "")
		for _, s := range []artifacts.Store{s, plainStore{s}} {
			for _, c := range []struct {
				key            string
				offset, length int64
				want           string
			}{
				{"digits", 0, 1, "0"}, {"digits", 3, 4, "3456"}, {"digits", 8, 5, "89"}, {"digits", 10, 1, ""}, {"digits", 50, 1, ""},
				{"digits", artifacts.FromEnd, 3, "789"}, {"digits", artifacts.FromEnd, 99, "0123456789"}, {"empty", artifacts.FromEnd, 4, ""},
			} {
				if got := Must(artifacts.GetRange(t.Context(), s, c.key, c.offset, c.length))(t); string(got) != c.want {
					t.Errorf("%T: %+v gave %q", s, c, got)
				}
			}
			_, err := artifacts.GetRange(t.Context(), s, "absent", 0, 1)
			wantError(t, err, artifacts.ErrNotFound)
		}
	},
	"deleting many": func(t *testing.T, s artifacts.Store) {
		for _, s := range []artifacts.Store{s, plainStore{s}} {
			keys := []string{"a/1", "a/b c&<é>", "never written"}
			for _, key := range []string{keys[0], keys[1], "a/kept"} {
				put(t, s, key, "x")
			}
			Check(t, artifacts.DeleteAll(t.Context(), s, keys))
			if left := Must(s.List(t.Context(), "a"))(t); !slices.Equal(left, []string{"kept"}) {
				t.Errorf("%T left %v", s, left)
			}
		}
	},
	"absent objects": func(t *testing.T, s artifacts.Store) {
		put(t, s, "folder/object", "x")
		for _, key := range []string{"other", "folder", "no/such/folder"} {
			_, err := get(t, s, key)
			wantError(t, err, artifacts.ErrNotFound)
		}
		Check(t, s.Delete(t.Context(), "other"))
	},
	"one of many creators wins": func(t *testing.T, s artifacts.Store) {
		var wins, winner atomic.Int32
		var racers sync.WaitGroup
		for i := range int32(16) {
			racers.Go(func() {
				if err := s.Create(t.Context(), "new/key", fmt.Append(nil, i)); err == nil {
					wins.Add(1)
					winner.Store(i)
				} else {
					wantError(t, err, artifacts.ErrExists)
				}
			})
		}
		racers.Wait()
		if got := Must(get(t, s, "new/key"))(t); wins.Load() != 1 || got != fmt.Sprint(winner.Load()) {
			t.Errorf("%d winners, the last %d, and the object holds %s", wins.Load(), winner.Load(), got)
		}
	},
	"readers see whole objects": func(t *testing.T, s artifacts.Store) {
		const size = 1 << 18
		put(t, s, "key", strings.Repeat("0", size))
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for i := range byte(20) {
				wantError(t, s.Put(t.Context(), "key", bytes.NewReader(bytes.Repeat([]byte{'a' + i}, size)), size), nil)
			}
		})
		for range 40 {
			if got := Must(get(t, s, "key"))(t); got != strings.Repeat(got[:1], size) {
				t.Fatal("saw a mixed or partial object")
			}
		}
	},
	"a broken upload leaves nothing": func(t *testing.T, s artifacts.Store) {
		broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrClosedPipe))
		if s.Put(t.Context(), "key", broken, 8) == nil {
			t.Error("no error")
		}
		if names := Must(s.List(t.Context(), ""))(t); len(names) > 0 {
			t.Errorf("left %v", names)
		}
	},
	"listing and deleting": func(t *testing.T, s artifacts.Store) {
		want := []string{"inner/"}
		for i := range 1005 { // more than one page
			want = append(want, fmt.Sprintf("n%04d", i))
			Check(t, s.Create(t.Context(), "a/"+want[i+1], nil))
		}
		put(t, s, "a/inner/deep/x", "")
		put(t, s, "ab/x", "")
		if got := Must(s.List(t.Context(), "a"))(t); !slices.Equal(got, want) {
			t.Errorf("listed %d names, want %d", len(got), len(want))
		}
		put(t, s, "ab/x", "four")
		var objects, bytes int64
		Check(t, s.(artifacts.Walker).Walk(t.Context(), func(o artifacts.Object) error {
			if objects, bytes = objects+1, bytes+o.Size; time.Since(o.Modified).Abs() > time.Hour || o.Size > 0 && o.Key != "ab/x" {
				t.Errorf("walked to %v", o)
			}
			return nil
		}))
		if objects != 1007 || bytes != 4 {
			t.Errorf("walked over %d objects of %d bytes", objects, bytes)
		}
		wantError(t, s.(artifacts.Walker).Walk(t.Context(), func(artifacts.Object) error { return io.EOF }), io.EOF)
		Check(t, artifacts.DeleteFolder(t.Context(), s, "a"))
		if got := Must(s.List(t.Context(), ""))(t); !slices.Equal(got, []string{"ab/"}) {
			t.Errorf("left %v", got)
		}
	},
	"keys stay inside": func(t *testing.T, s artifacts.Store) {
		for _, key := range []string{"../x", "/x", "a/../../x", "a//b", ".", `a\b`} {
			_, err := get(t, s, key)
			wantError(t, err, artifacts.ErrUnusable)
			_, err = s.List(t.Context(), key)
			wantError(t, err, artifacts.ErrUnusable)
			wantError(t, s.Create(t.Context(), key, nil), artifacts.ErrUnusable)
			wantError(t, s.Delete(t.Context(), key), artifacts.ErrUnusable)
		}
	},
}

func conform(t *testing.T, base string) {
	for name, test := range conformance {
		t.Run(name, func(t *testing.T) { test(t, Must(artifacts.Open(base+"/"+name))(t)) })
	}
}

func TestDirectory(t *testing.T) {
	conform(t, t.TempDir())

	dir := t.TempDir()
	Check(t, os.Mkdir(filepath.Join(dir, ".incoming"), 0o700))
	for name, age := range map[string]time.Duration{"abandoned": 48 * time.Hour, "in progress": 0} {
		Check(t, os.WriteFile(filepath.Join(dir, ".incoming", name), nil, 0o600))
		Check(t, os.Chtimes(filepath.Join(dir, ".incoming", name), time.Time{}, time.Now().Add(-age)))
	}
	put(t, Must(artifacts.Open(dir))(t), "key", "")
	if left := Must(os.ReadDir(filepath.Join(dir, ".incoming")))(t); len(left) != 1 || left[0].Name() != "in progress" {
		t.Errorf("left %v", left)
	}

	file := filepath.Join(t.TempDir(), "file")
	Check(t, os.WriteFile(file, nil, 0o600))
	wantError(t, Must(artifacts.Open(file+"/store"))(t).Create(t.Context(), "key", nil), artifacts.ErrUnusable)
}

func TestS3(t *testing.T) {
	bucket := "s3://" + MinIO(t)
	conform(t, bucket+"/some/prefix")

	if got := Must(Must(artifacts.Open(bucket))(t).List(t.Context(), ""))(t); !slices.Equal(got, []string{"some/"}) {
		t.Errorf("the bucket's top holds %v", got)
	}
	_, err := get(t, Must(artifacts.Open("s3://absent"))(t), "key")
	wantError(t, err, artifacts.ErrUnusable)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
	_, err = get(t, Must(artifacts.Open(bucket))(t), "key")
	if wantError(t, err, artifacts.ErrUnusable); strings.Contains(fmt.Sprint(err), "not-the-secret") {
		t.Errorf("the error shows the secret: %v", err)
	}
}

func TestBadLocations(t *testing.T) {
	for _, location := range []string{"gs://bucket", "s3://", "s3://key:secret@bucket", "store_test.go"} {
		if _, err := artifacts.Open(location); err == nil || strings.Contains(err.Error(), "secret@") {
			t.Errorf("%s: got %v", location, err)
		}
	}
}
