package artifacts

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

type s3 struct {
	client         *minio.Client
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
	client, err := newS3Client()
	if err != nil {
		return nil, err
	}
	return &s3{client, bucket, strings.Trim(path.Clean("/"+prefix), "/")}, nil
}

func (s *s3) String() string { return "s3://" + path.Join(s.bucket, s.prefix) }

func (s *s3) object(key string) string { return path.Join(s.prefix, key) }

func (s *s3) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	if err := checkKey(key); err != nil {
		return nil, 0, err
	}
	// Core's GetObject asks at once; the client's waits for the first read.
	body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.object(key), minio.GetObjectOptions{})
	return body, info.Size, s.classify(key, err)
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

func (s *s3) classify(key string, err error) error {
	if err == nil {
		return nil
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w: %w; name a private authority with AWS_CA_BUNDLE", ErrUnusable, err)
	}
	switch minio.ToErrorResponse(err).Code {
	case "NoSuchKey":
		return fmt.Errorf("%w: %s", ErrNotFound, Locate(s, key))
	case "PreconditionFailed":
		return ErrExists
	case "NoSuchBucket":
		return fmt.Errorf("%w: the bucket %q does not exist at %s; create it first", ErrUnusable, s.bucket, s.client.EndpointURL().Host)
	case "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken":
		return fmt.Errorf("%w: %s refused access (%w); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", ErrUnusable, s, err)
	case "XMinioStorageFull", "QuotaExceeded", "XMinioAdminBucketQuotaExceeded", "AuthorizationHeaderMalformed":
		return fmt.Errorf("%w: %s: %w", ErrUnusable, s, err)
	}
	return fmt.Errorf("%s: %w", Locate(s, key), err)
}
