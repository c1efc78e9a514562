package artifacts

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// newS3Client takes its settings from the environment.
func newS3Client() (*minio.Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("AWS_ENDPOINT_URL must look like https://host or http://host:9000")
	}
	options := &minio.Options{
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 3, // Temporal retries above this
	}
	var known bool
	styles := map[string]minio.BucketLookupType{"": minio.BucketLookupAuto, "path": minio.BucketLookupPath, "virtual": minio.BucketLookupDNS}
	if options.BucketLookup, known = styles[os.Getenv("PCSWEEP_S3_ADDRESSING")]; !known {
		return nil, errors.New("PCSWEEP_S3_ADDRESSING must be path or virtual")
	}
	if options.Creds, err = s3Credentials(); err != nil {
		return nil, err
	}
	if err := trustBundle(options, os.Getenv("AWS_CA_BUNDLE")); err != nil {
		return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
	}
	client, err := minio.New(endpoint.Host, options)
	if err != nil {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	return client, nil
}

// s3Credentials uses a workload's identity only when asked, since that may
// contact a metadata address.
func s3Credentials() (*credentials.Credentials, error) {
	switch os.Getenv("PCSWEEP_S3_CREDENTIALS") {
	case "", "keys":
		return credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}), nil
	case "workload":
		return credentials.NewIAM(os.Getenv("AWS_ENDPOINT_URL_STS")), nil
	}
	return nil, errors.New("PCSWEEP_S3_CREDENTIALS must be keys or workload")
}

// trustBundle adds a private authority's certificates to the system's.
func trustBundle(options *minio.Options, path string) error {
	if path == "" || !options.Secure {
		return nil
	}
	bundle, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(bundle) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	transport, err := minio.DefaultTransport(true)
	if err == nil {
		transport.TLSClientConfig.RootCAs, options.Transport = roots, transport
	}
	return err
}
