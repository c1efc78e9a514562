package artifacts

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// newS3Client takes its settings from the environment.
func newS3Client() (*minio.Client, *credentials.Credentials, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, nil, errors.New("AWS_ENDPOINT_URL must look like https://host or http://host:9000")
	}
	options := &minio.Options{
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 3, // Temporal retries above this
	}
	var known bool
	styles := map[string]minio.BucketLookupType{"": minio.BucketLookupAuto, "path": minio.BucketLookupPath, "virtual": minio.BucketLookupDNS}
	if options.BucketLookup, known = styles[os.Getenv("PCSWEEP_S3_ADDRESSING")]; !known {
		return nil, nil, errors.New("PCSWEEP_S3_ADDRESSING must be path or virtual")
	}
	if options.Creds, err = s3Credentials(); err != nil {
		return nil, nil, err
	}
	if options.Transport, err = newS3Transport(options.Secure, os.Getenv("AWS_CA_BUNDLE")); err != nil {
		return nil, nil, err
	}
	client, err := minio.New(endpoint.Host, options)
	if err != nil {
		return nil, nil, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	return client, options.Creds, nil
}
