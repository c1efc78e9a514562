package dataset

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var usualSplit = sweep.Split{Test: 0.3}

func shape(info *Info) string {
	return fmt.Sprintf("%d+%d × %d, %d", info.Rows-info.TestRows, info.TestRows, len(info.FeatureNames), len(info.ClassNames))
}

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v (%T)\nwant a data error with %q", err, err, want)
	}
}

func TestCatalogueFromTheDataDirectory(t *testing.T) {
	loader := Loader{DataDir: DataDir(t)}
	for name, want := range map[string]string{
		"heart": "267+0 × 44, 2", "ionosphere": "351+0 × 32, 2", "parkinson": "756+0 × 753, 2", "micromass": "360+0 × 1087, 10",
		"htad": "1386+0 × 52, 7", "mnist": "60000+10000 × 784, 10", "cifar10-part": "5000+1000 × 3072, 10",
	} {
		d := sweep.Dataset{Name: name, From: name}
		table, info, err := loader.Load(t.Context(), d, usualSplit)
		Check(t, err)
		if shape(info) != want || !loader.IsLocal(d) {
			t.Errorf("%s is %s, want %s", name, shape(info), want)
		}
		if info.Image != nil && (slices.Max(slices.Concat(table.Rows[:50]...)) != 1 || info.SourceRow(table.TestFrom) != 0) {
			t.Errorf("%s: pixels do not reach 1, or test rows do not count from 0", name)
		}
	}
	_, info, err := loader.Load(t.Context(), sweep.Dataset{From: "parkinson", Group: "id"}, usualSplit)
	if Check(t, err); info.Groups != 252 || len(info.FeatureNames) != 753 {
		t.Errorf("Parkinson by subject has %d groups and is %s", info.Groups, shape(info))
	}
}

func gzipped(t testing.TB, content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	Must(w.Write(content))(t)
	Check(t, w.Close())
	return packed.Bytes()
}

// serve answers for the files on loopback, and counts the requests.
func serve(t *testing.T, files map[string][]byte) (*httptest.Server, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if content, ok := files[r.URL.Path]; ok {
			_, _ = w.Write(content)
		} else if r.URL.Path == "/busy" {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server, &requests
}

func withEntry(t *testing.T, e entry) sweep.Dataset {
	catalogue["trial"] = e
	t.Cleanup(func() { delete(catalogue, "trial") })
	return sweep.Dataset{Name: "trial", From: "trial"}
}

func sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

var smallCSV = []byte("a,b,class\n" + strings.Repeat("1,2,x\n3,5,y\n", 5))

func TestDownloads(t *testing.T) {
	server, requests := serve(t, map[string][]byte{"/wrong": smallCSV[1:], "/t.csv.gz": gzipped(t, smallCSV)})
	loader := Loader{CacheDir: t.TempDir(), Client: server.Client()}
	load := func(paths ...string) (*Info, error) {
		f := file{name: "t.csv", sha256: sum(smallCSV)}
		for _, path := range paths {
			f.urls = append(f.urls, server.URL+path)
		}
		_, info, err := loader.Load(t.Context(), withEntry(t, entry{train: []part{{file: f}}}), usualSplit)
		return info, err
	}

	_, err := load("/wrong")
	wantFault(t, err, "SHA-256 is not the catalogue's")
	if left := Must(os.ReadDir(loader.CacheDir))(t); len(left) > 0 {
		t.Errorf("a bad download left %v", left)
	}
	if _, err := load("/busy"); err == nil || errors.As(err, new(*Error)) {
		t.Errorf("a busy server is worth a retry, and gave %v", err)
	}
	for _, want := range []int32{5, 5} { // mirrors in turn, and then the cache
		if info := Must(load("/absent", "/wrong", "/t.csv.gz"))(t); shape(info) != "10+0 × 2, 2" || requests.Load() != want {
			t.Errorf("got %s after %d requests", shape(info), requests.Load())
		}
	}
	Check(t, os.WriteFile(filepath.Join(loader.CacheDir, "t.csv.gz"), []byte("spoilt"), 0o600))
	if Must(load("/t.csv.gz"))(t); requests.Load() != 6 {
		t.Error("a spoilt file in the cache was not fetched again")
	}

	loader.DataDir = t.TempDir()
	Check(t, os.WriteFile(filepath.Join(loader.DataDir, "t.csv"), smallCSV[1:], 0o600))
	_, err = load("/t.csv.gz")
	wantFault(t, err, "replace the file")
}

func cifarRecords(labels ...byte) (records []byte) {
	for _, label := range labels {
		records = append(append(records, label), bytes.Repeat([]byte{25 * label}, 3072)...)
	}
	return records
}

func TestCIFARArchive(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, batch := range []byte{4, 0, 3, 1, 5, 2} {
		name, content := fmt.Sprintf("data_batch_%d.bin", batch), cifarRecords(2*batch-2, 2*batch-1)
		if batch == 0 {
			name, content = "test_batch.bin", cifarRecords(9, 0)
		}
		Check(t, w.WriteHeader(&tar.Header{Name: "cifar-10-batches-bin/" + name, Size: int64(len(content))}))
		Must(w.Write(content))(t)
	}
	Check(t, w.Close())
	packed := gzipped(t, archive.Bytes())
	server, requests := serve(t, map[string][]byte{"/archive": packed})

	e, local := catalogue["cifar10"], file{cifarArchive.name, sum(packed), []string{server.URL + "/archive"}}
	e.train, e.test = []part{{file: local, members: e.train[0].members}}, []part{{file: local, members: e.test[0].members}}
	table, info, err := (&Loader{CacheDir: t.TempDir(), Client: server.Client()}).Load(t.Context(), withEntry(t, e), usualSplit)
	Check(t, err)
	if !slices.Equal(table.Labels, []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 0}) || shape(info) != "10+2 × 3072, 10" ||
		table.Rows[2][3071] != 50.0/255 || info.ClassNames[9] != "truck" || requests.Load() != 1 {
		t.Errorf("got labels %v, %s, after %d requests", table.Labels, shape(info), requests.Load())
	}
}

func TestAddresses(t *testing.T) {
	server, _ := serve(t, map[string][]byte{"/t.csv": smallCSV})
	loader := Loader{Client: server.Client()}
	_, info, err := loader.Load(t.Context(), sweep.Dataset{Path: server.URL + "/t.csv"}, usualSplit)
	if Check(t, err); shape(info) != "10+0 × 2, 2" {
		t.Errorf("got %s", shape(info))
	}
	signed := sweep.Dataset{Path: strings.Replace(server.URL, "://", "://me:secret@", 1) + "/absent?signature=secret"}
	_, _, err = loader.Load(t.Context(), signed, usualSplit)
	if wantFault(t, err, "/absent: 404"); strings.Contains(err.Error(), "secret") || !loader.IsLocal(signed) {
		t.Errorf("the secret would travel: %v", err)
	}
	_, _, err = loader.Load(t.Context(), sweep.Dataset{Path: "catalogue.go"}, usualSplit)
	wantFault(t, err, "a worker opens no path")
}

func TestDataInS3(t *testing.T) {
	bucket := "s3://" + MinIO(t)
	Check(t, Must(artifacts.Open(bucket))(t).Create(t.Context(), "in/t.csv", smallCSV))
	_, info, err := new(Loader).Load(t.Context(), sweep.Dataset{Path: bucket + "/in/t.csv"}, usualSplit)
	if Check(t, err); shape(info) != "10+0 × 2, 2" {
		t.Errorf("got %s", shape(info))
	}
	_, _, err = new(Loader).Load(t.Context(), sweep.Dataset{Path: bucket + "/absent.csv"}, usualSplit)
	wantFault(t, err, "no such object")
}
