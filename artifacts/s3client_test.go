package artifacts_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestPrivateAuthorityAndPathStyle(t *testing.T) {
	bucket, authority := MinIO(t), NewAuthority(t)
	var path atomic.Value
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(os.Getenv("AWS_ENDPOINT_URL")))(t))
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path.Store(r.URL.Path)
		proxy.ServeHTTP(w, r)
	}))
	front.TLS, front.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{authority.Certificate}}, log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	t.Setenv("AWS_ENDPOINT_URL", front.URL)
	t.Setenv("PCSWEEP_S3_ADDRESSING", "path")

	t.Setenv("AWS_CA_BUNDLE", "")
	wantError(t, Must(artifacts.Open("s3://"+bucket))(t).Create(t.Context(), "key", nil), artifacts.ErrUnusable)
	t.Setenv("AWS_CA_BUNDLE", authority.CertFile)
	s := Must(artifacts.Open("s3://" + bucket))(t)
	if put(t, s, "key", "secret"); Must(get(t, s, "key"))(t) != "secret" || path.Load() != "/"+bucket+"/key" {
		t.Errorf("asked for %v", path.Load())
	}
}

// One mock on loopback is both the token service and the store.
func TestWorkloadIdentityOnlyWhenAsked(t *testing.T) {
	var exchanges atomic.Int32
	var signedAs atomic.Value
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.FormValue("WebIdentityToken") == "the-pod" {
			exchanges.Add(1)
			fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>LENT</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
			return
		}
		signedAs.Store(r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusNoContent)
	}))
	defer mock.Close()
	token := filepath.Join(t.TempDir(), "token")
	Check(t, os.WriteFile(token, []byte("the-pod"), 0o600))
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": mock.URL, "AWS_ENDPOINT_URL_STS": mock.URL, "AWS_REGION": "us-east-1", "AWS_WEB_IDENTITY_TOKEN_FILE": token,
		"AWS_ROLE_ARN": "arn:aws:iam::0:role/r", "AWS_ACCESS_KEY_ID": "OWN", "AWS_SECRET_ACCESS_KEY": "s",
	} {
		t.Setenv(name, value)
	}
	for want, choice := range []string{"", "workload"} {
		t.Setenv("PCSWEEP_S3_CREDENTIALS", choice)
		Check(t, Must(artifacts.Open("s3://bucket"))(t).Delete(t.Context(), "key"))
		if int(exchanges.Load()) != want || !strings.Contains(signedAs.Load().(string), []string{"=OWN/", "=LENT/"}[want]) {
			t.Errorf("%q: %d exchanges, signed %v", choice, exchanges.Load(), signedAs.Load())
		}
	}
}
