# Temporal with its UI, and MinIO, each as one pod on a volume: for trying pcsweep out.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [../../base, temporal.yaml, minio.yaml]
patches:
  - patch: |-
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: pcsweep
      data:
        TEMPORAL_ADDRESS: temporal:7233
        PCSWEEP_TEMPORAL_UI: http://127.0.0.1:8233
        AWS_ENDPOINT_URL: http://minio:9000
        AWS_REGION: us-east-1
        PCSWEEP_STORE: s3://sweeps
  # The workers ask for little, so that all fits on a laptop with two cores. They may still use up to their limits.
  - target: {kind: Deployment, name: pcsweep-(control|cpu)}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 200m, memory: 512Mi}}
