//go:build linux && !noserver

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/credentials"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// userWithPolicy returns a user of a MinIO server, whose keys allow only what a policy does.
func userWithPolicy(t *testing.T, s3 map[string]string, policy string) *user {
	role := Must(credentials.NewSTSAssumeRole(s3["AWS_ENDPOINT_URL"], credentials.STSAssumeRoleOptions{
		AccessKey: s3["AWS_ACCESS_KEY_ID"], SecretKey: s3["AWS_SECRET_ACCESS_KEY"], Policy: policy,
	}))(t)
	keys := Must(role.GetWithContext(nil))(t)
	return newUser(t, append(asVariables(s3), "PCSWEEP_STORE=s3://"+Bucket+"/team",
		"AWS_ACCESS_KEY_ID="+keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+keys.SecretAccessKey, "AWS_SESSION_TOKEN="+keys.SessionToken)...)
}

func TestTheManualsPolicyIsEnoughAndNoLessIs(t *testing.T) {
	t.Parallel()
	s3 := StartMinIO(t)
	blocks := Blocks(t, "json")
	policy := blocks[slices.IndexFunc(blocks, func(b Block) bool { return b.File == "cluster.md" })].Text
	policy = strings.Replace(policy, "/*", "/team/*", 1)

	u := userWithPolicy(t, s3, policy)
	u.ok("doctor")
	u.runs(6, 0, u.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 2}"))
	u.ok("store", "check")
	u.ok("remove", "s", "--yes")

	for action, step := range map[string]string{"ListBucket": "listing", "GetObject": "refused access", "PutObject": "writing", "DeleteObject": "deleting"} {
		harmless := "GetObjectTagging"
		if action == "ListBucket" {
			harmless = "GetBucketTagging"
		}
		report := userWithPolicy(t, s3, strings.Replace(policy, action, harmless, 1)).start("doctor").exits(1).out.String()
		if !strings.Contains(report, step) || !strings.Contains(report, "s3:"+action) {
			t.Errorf("without %s, doctor printed\n%s", action, report)
		}
	}
}
