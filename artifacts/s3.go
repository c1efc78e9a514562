package artifacts

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

type s3 struct {
	client         *minio.Client
	credentials    *credentials.Credentials
	bucket, prefix string
}

func openS3(location string) (Store, error) {
	bucket, prefix, _ := strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	if strings.Contains(bucket, "@") {
		return nil, errors.New("an s3:// address takes no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err := s3utils.CheckValidBucketName(bucket); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	client, keys, err := newS3Client()
	if err != nil {
		return nil, err
	}
	return &s3{client, keys, bucket, strings.Trim(path.Clean("/"+prefix), "/")}, nil
}

func (s *s3) String() string { return "s3://" + path.Join(s.bucket, s.prefix) }

func (s *s3) object(key string) string { return path.Join(s.prefix, key) }

func (s *s3) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	if err := checkKey(key); err != nil {
		return nil, 0, err
	}
	// Core's GetObject asks at once; the client's waits for the first read.
	body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.object(key), minio.GetObjectOptions{})
	if err != nil {
		return nil, 0, s.classify(key, err)
	}
	return download{body}, info.Size, nil
}

// download is a response's body, which only a fault of the connection can cut short.
type download struct{ io.ReadCloser }

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return n, err
}

func (s *s3) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	var options minio.GetObjectOptions
	if offset == FromEnd {
		options.Set("Range", fmt.Sprintf("bytes=-%d", length))
	} else {
		options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	}
	body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.object(key), options)
	if minio.ToErrorResponse(err).Code == "InvalidRange" { // it starts past the end
		return nil, nil
	} else if err != nil {
		return nil, s.classify(key, err)
	}
	defer body.Close()
	content := make([]byte, info.Size)
	_, err = io.ReadFull(body, content)
	return content, s.classify(key, err)
}

func (s *s3) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	return s.put(ctx, key, content, size, minio.PutObjectOptions{})
}

func (s *s3) Create(ctx context.Context, key string, content []byte) error {
	options := minio.PutObjectOptions{DisableMultipart: true}
	options.SetMatchETagExcept("*")
	return s.put(ctx, key, bytes.NewReader(content), int64(len(content)), options)
}

func (s *s3) put(ctx context.Context, key string, content io.Reader, size int64, options minio.PutObjectOptions) error {
	if err := checkKey(key); err != nil {
		return err
	}
	_, err := s.client.PutObject(ctx, s.bucket, s.object(key), content, size, options)
	return s.classify(key, err)
}

func (s *s3) List(ctx context.Context, folder string) ([]string, error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	prefix := strings.TrimPrefix(s.object(folder)+"/", "/")
	var names []string
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, s.classify(folder, object.Err)
		}
		if name := strings.TrimPrefix(object.Key, prefix); name != "" && name[0] != '.' {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, ctx.Err()
}

func (s *s3) Walk(ctx context.Context, visit func(Object) error) error {
	prefix := strings.TrimPrefix(s.prefix+"/", "/")
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return s.classify("", object.Err)
		}
		if key := strings.TrimPrefix(object.Key, prefix); checkKey(key) == nil {
			if err := visit(Object{key, object.Size, object.LastModified}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *s3) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return s.classify(key, s.client.RemoveObject(ctx, s.bucket, s.object(key), minio.RemoveObjectOptions{}))
}

func (s *s3) DeleteAll(ctx context.Context, keys []string) error {
	objects := make([]minio.ObjectInfo, len(keys))
	for i, key := range keys {
		if err := checkKey(key); err != nil {
			return err
		}
		objects[i].Key = s.object(key)
	}
	results, err := s.client.RemoveObjectsWithIter(ctx, s.bucket, slices.Values(objects), minio.RemoveObjectsOptions{})
	if err != nil {
		return s.classify("", err)
	}
	for result := range results {
		if result.Err != nil {
			return s.classify(strings.TrimPrefix(result.ObjectName, s.prefix+"/"), result.Err)
		}
	}
	return ctx.Err()
}

func (s *s3) classify(key string, err error) error {
	if err == nil {
		return nil
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w: %w; name a private authority with AWS_CA_BUNDLE", ErrUnusable, err)
	}
	response := minio.ToErrorResponse(err)
	switch response.Code {
	case "NoSuchKey":
		return fmt.Errorf("%w: %s", ErrNotFound, Locate(s, key))
	case "PreconditionFailed":
		return ErrExists
	case "NoSuchBucket":
		return fmt.Errorf("%w: the bucket %q does not exist at %s; create it first", ErrUnusable, s.bucket, s.client.EndpointURL().Host)
	case "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken":
		return s.refused(err)
	case "XMinioStorageFull", "QuotaExceeded", "XMinioAdminBucketQuotaExceeded", "AuthorizationHeaderMalformed":
		return fmt.Errorf("%w: %s: %w", ErrUnusable, s, err)
	}
	_, disconnected := errors.AsType[net.Error](err)
	overloaded := response.StatusCode >= 500 && response.StatusCode != http.StatusNotImplemented || response.StatusCode == http.StatusTooManyRequests
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // its long address says no more than the object's location
	}
	if disconnected || overloaded || response.Code == "RequestTimeout" || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: %w: %w", Locate(s, key), ErrUnavailable, err)
	}
	return fmt.Errorf("%s: %w", Locate(s, key), err)
}

func (s *s3) refused(cause error) error {
	wayOut := "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile, and that they have not expired"
	if keys, err := s.credentials.GetWithContext(nil); err == nil && keys.SignerType.IsAnonymous() {
		wayOut = "no credentials were found, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
	}
	s.credentials.Expire() // the next request reads them afresh, in case they have been renewed
	return fmt.Errorf("%w: %s refused access (%w); %s", ErrUnusable, s, cause, wayOut)
}
