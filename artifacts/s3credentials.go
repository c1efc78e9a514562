package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// s3Credentials uses a workload's identity only when asked, since that may
// contact a metadata address.
func s3Credentials() (*credentials.Credentials, error) {
	switch os.Getenv("PCSWEEP_S3_CREDENTIALS") {
	case "", "keys":
		return keyCredentials()
	case "workload":
		return credentials.NewIAM(os.Getenv("AWS_ENDPOINT_URL_STS")), nil
	}
	return nil, errors.New("PCSWEEP_S3_CREDENTIALS must be keys or workload")
}

// keyCredentials takes the environment's keys, or else a profile's. It is anonymous only where
// neither is named. minio's own chain would swallow each error, and end up anonymous.
func keyCredentials() (*credentials.Credentials, error) {
	variables := credentials.NewEnvAWS()
	keys, err := variables.GetWithContext(nil)
	switch {
	case err != nil:
		return nil, err
	case keys.AccessKeyID != "" && keys.SecretAccessKey != "":
		return variables, nil
	case keys.AccessKeyID != "" || keys.SecretAccessKey != "":
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}

	const wayOut = "give it aws_access_key_id and aws_secret_access_key in the credentials file, " +
		"or for a role or single sign-on, run: eval \"$(aws configure export-credentials --format env)\""
	name := os.Getenv("AWS_PROFILE")
	named := name != "" || os.Getenv("AWS_SHARED_CREDENTIALS_FILE") != ""
	if name == "" {
		name = "default"
	}
	profile := credentials.NewFileAWSCredentials("", name)
	keys, err = profile.GetWithContext(nil)
	switch {
	case err == nil && keys.AccessKeyID != "" && keys.SecretAccessKey != "":
		return profile, nil
	case !named: // a public bucket needs none, and a refusal says that none were found
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the AWS profile %q cannot be read (%w); %s", name, err, wayOut)
	}
	return nil, fmt.Errorf("the AWS profile %q has no keys; %s", name, wayOut)
}
