//go:build linux && !noserver

package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// kubectl runs against a real API server, with no nodes behind it.
type kubectl func(input string, args ...string) (string, error)

func startAPIServer(t *testing.T) kubectl {
	dir, etcd, peer, address := t.TempDir(), "http://"+FreeAddress(t), "http://"+FreeAddress(t), FreeAddress(t)
	token, keys := rand.Text(), NewAuthority(t)
	Check(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte(token+",admin,1,system:masters\n"), 0o600))
	Background(t, exec.CommandContext(t.Context(), Program(t, "etcd"), "--data-dir", filepath.Join(dir, "etcd"), "--listen-client-urls", etcd,
		"--advertise-client-urls", etcd, "--listen-peer-urls", peer))
	_, port, _ := net.SplitHostPort(address)
	Background(t, exec.CommandContext(t.Context(), Program(t, "kube-apiserver"), "--etcd-servers", etcd, "--secure-port", port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file", keys.CertFile, "--tls-private-key-file", keys.KeyFile, "--token-auth-file", filepath.Join(dir, "tokens"),
		"--service-account-key-file", keys.KeyFile, "--service-account-signing-key-file", keys.KeyFile, "--service-account-issuer=test"))
	program := Program(t, "kubectl")
	run := func(input string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, append(args, "--server", "https://"+address, "--token", token,
			"--certificate-authority", keys.CertFile, "--cache-dir", dir, "--kubeconfig", os.DevNull, "--warnings-as-errors")...)
		var complaints bytes.Buffer
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("kubectl %v: %w\n%s", args, err, &complaints)
		}
		return string(out), err
	}
	Eventually(t, "the API server", func() error {
		_, err := run("", "apply", "-f", Path("e2e", "testdata", "scaledjob-crd.yaml"), "-f", Path("k8s", "base", "namespace.yaml"))
		return err
	})
	Must(run("", "wait", "--for=condition=Established", "crd/scaledjobs.keda.sh"))(t)
	return run
}

// object is any manifest, as far as these tests look into it.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Type         string
		Selector     map[string]any
		Ports        []corev1.ServicePort
		JobTargetRef *batchv1.JobSpec
		Template     corev1.PodTemplateSpec
	}
}

// apply returns what the API server makes of some kustomizations.
func (k kubectl) apply(t *testing.T, folders ...string) (all []object) {
	for _, folder := range folders {
		rendered := Must(exec.CommandContext(t.Context(), Program(t, "kustomize"), "build", Path("k8s", folder)).Output())(t)
		applied := []byte(Must(k(string(rendered), "apply", "--validate=strict", "--output=json", "-f", "-"))(t))
		var list struct{ Items []object }
		Check(t, json.Unmarshal(applied, &list))
		if list.Items == nil { // one object comes without a list
			list.Items = make([]object, 1)
			Check(t, json.Unmarshal(applied, &list.Items[0]))
		}
		for _, o := range list.Items {
			if o.Spec.JobTargetRef != nil {
				o.Spec.Template = o.Spec.JobTargetRef.Template
			}
			all = append(all, o)
		}
	}
	return all
}

// The Secret is the one object that the user makes.
const secretName = "pcsweep"

func checkManifests(t *testing.T, k kubectl, objects []object) {
	names := []string{"Secret/" + secretName}
	for _, o := range objects {
		if names = append(names, o.Kind+"/"+o.Metadata.Name); o.Kind == "Secret" || o.Kind == "Ingress" || o.Kind == "Service" && o.Spec.Type != "ClusterIP" {
			t.Errorf("%s %s holds a secret, or is exposed", o.Kind, o.Metadata.Name)
		}
	}
	for _, o := range objects {
		wanted := references(o)
		if o.Kind == "Service" {
			wanted = []string{fmt.Sprint("Deployment/", o.Spec.Selector["app.kubernetes.io/name"])}
		}
		for _, name := range wanted {
			if !slices.Contains(names, name) {
				t.Errorf("%s %s refers to %s, which does not exist", o.Kind, o.Metadata.Name, name)
			}
		}
		if len(o.Spec.Template.Spec.Containers) > 0 {
			checkPod(t, k, o)
		}
	}
}

func references(o object) (names []string) {
	pod := o.Spec.Template.Spec
	for _, c := range pod.Containers {
		names = append(names, "ServiceAccount/"+pod.ServiceAccountName)
		for _, from := range c.EnvFrom {
			if from.SecretRef != nil {
				names = append(names, "Secret/"+from.SecretRef.Name)
			} else {
				names = append(names, "ConfigMap/"+from.ConfigMapRef.Name)
			}
		}
		for _, variable := range c.Env {
			if variable.ValueFrom != nil {
				names = append(names, "Secret/"+variable.ValueFrom.SecretKeyRef.Name)
			}
		}
	}
	for _, v := range pod.Volumes {
		if v.ConfigMap != nil {
			names = append(names, "ConfigMap/"+v.ConfigMap.Name)
		} else if v.PersistentVolumeClaim != nil {
			names = append(names, "PersistentVolumeClaim/"+v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

// checkPod submits the pod itself, since Pod Security only warns of a template.
func checkPod(t *testing.T, k kubectl, o object) {
	submit := func(spec corev1.PodSpec) error {
		pod := map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]string{"name": "p", "namespace": "pcsweep"}, "spec": spec}
		_, err := k(string(Must(json.Marshal(pod))(t)), "create", "--dry-run=server", "-f", "-")
		return err
	}
	spec := o.Spec.Template.Spec
	Check(t, submit(spec))
	c := spec.Containers[0]
	if !*c.SecurityContext.ReadOnlyRootFilesystem || len(c.Resources.Requests) < 2 || len(c.Resources.Limits) < 2 || *spec.TerminationGracePeriodSeconds < 25 ||
		o.Kind == "Deployment" && (c.LivenessProbe == nil || c.ReadinessProbe == nil) {
		t.Errorf("%s lacks a read-only root, resources, probes or time to drain", o.Metadata.Name)
	}
	if _, named := c.Resources.Limits["nvidia.com/gpu"]; named && len(spec.NodeSelector) > 0 {
		t.Errorf("%s selects nodes by a label, which not every cluster sets", o.Metadata.Name)
	}
	if spec.SecurityContext = nil; o.Kind == "Job" && !strings.Contains(fmt.Sprint(submit(spec)), "violates PodSecurity") {
		t.Error("Pod Security is not enforced")
	}
}

func TestKubernetes(t *testing.T) {
	k := startAPIServer(t)
	overlays := map[string][]object{}
	for _, entry := range Must(os.ReadDir(Path("k8s", "overlays")))(t) {
		folders := []string{"overlays/" + entry.Name(), "job"}
		if entry.Name() == "program" { // it goes beside another
			folders = append(folders, "overlays/production")
		}
		overlays[entry.Name()] = k.apply(t, folders...)
		checkManifests(t, k, overlays[entry.Name()])
	}
	t.Run("trial", func(t *testing.T) {
		runPods(t, overlays["trial"], map[string]string{"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": rand.Text()})
	})
	t.Run("production with a GPU pool", func(t *testing.T) {
		address := Temporal(t).Address
		secret := map[string]string{"PCSWEEP_STORE": "s3://" + MinIO(t), "TEMPORAL_ADDRESS": address}
		for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
			secret[name] = os.Getenv(name)
		}
		runPods(t, overlays["gpu"], secret)

		u := newUser(t, "TEMPORAL_ADDRESS="+address, "PCSWEEP_STORE="+secret["PCSWEEP_STORE"])
		u.runs(12, 0, u.write("s.yaml", toy+"seeds: 2\npool: gpu\nparams: {epochs: 3}"))
		trainedOnStandIn(u)
	})
}
