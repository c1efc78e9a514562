package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
)

const (
	maxDownloadBytes = 32 << 30
	// A download is given up when nothing has come for this long.
	stallTimeout = time.Minute
)

// IsRemote reports whether a location is an address rather than a path.
func IsRemote(location string) bool { return strings.Contains(location, "://") }

// Redact removes from an address the parts that may be secret: a user and
// password, and a query such as a signature.
func Redact(location string) string {
	scheme, rest, remote := strings.Cut(location, "://")
	if !remote {
		return location
	}
	if scheme != "s3" {
		rest, _, _ = strings.Cut(rest, "?")
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}

// save copies a remote file into a folder, and returns the copy's path.
func (l *Loader) save(ctx context.Context, location, folder string, limit int64) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the server sends nothing")) })
	defer stall.Stop()

	body, size, err := l.request(ctx, location)
	if err != nil {
		return "", err
	}
	defer body.Close()
	tooLarge := errorf("%s is larger than the limit of %d GiB", Redact(location), limit>>30)
	if size > limit {
		return "", tooLarge
	}
	copied, err := os.CreateTemp(folder, ".download-")
	if err != nil {
		return "", err
	}
	progress := l.progress("downloading "+Redact(location), size)
	for done := int64(0); err == nil; {
		var n int64
		n, err = io.CopyN(copied, body, 16<<10)
		stall.Reset(stallTimeout)
		done += n
		if done > limit {
			err = tooLarge
		}
		progress(done)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err = errors.Join(err, copied.Close()); err != nil {
		_ = os.Remove(copied.Name())
		return "", fmt.Errorf("%s: %w", Redact(location), cmp.Or(context.Cause(ctx), err))
	}
	return copied.Name(), nil
}

func (l *Loader) request(ctx context.Context, location string) (io.ReadCloser, int64, error) {
	switch scheme, _, _ := strings.Cut(location, "://"); strings.ToLower(scheme) {
	case "s3":
		return requestObject(ctx, location)
	case "https", "http":
		return l.requestPage(ctx, location)
	}
	return nil, 0, errorf("%s: data comes from a path, s3:// or https://", Redact(location))
}

func requestObject(ctx context.Context, location string) (io.ReadCloser, int64, error) {
	slash := strings.LastIndexByte(location, '/')
	if slash < len("s3://") {
		return nil, 0, errorf("%s names no object; write s3://bucket/key", Redact(location))
	}
	folder, err := artifacts.Open(location[:slash])
	if err != nil {
		return nil, 0, errorf("%v", err)
	}
	body, size, err := folder.Get(ctx, location[slash+1:])
	if errors.Is(err, artifacts.ErrNotFound) || errors.Is(err, artifacts.ErrUnusable) {
		err = errorf("%v", err)
	}
	return body, size, err
}

func (l *Loader) requestPage(ctx context.Context, location string) (io.ReadCloser, int64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, 0, errorf("%s is not a valid address", Redact(location))
	}
	// Left to itself, the client would unzip with no limit on the ratio.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := cmp.Or(l.Client, http.DefaultClient).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // its own message holds the query
		return nil, 0, fmt.Errorf("%s: %w", Redact(location), failure.Err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, response.ContentLength, nil
	}
	_ = response.Body.Close()
	if code := response.StatusCode; code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout {
		return nil, 0, fmt.Errorf("%s: %s", Redact(location), response.Status)
	}
	return nil, 0, errorf("%s: %s", Redact(location), response.Status)
}
