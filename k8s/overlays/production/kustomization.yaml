# Your own Temporal and S3, which the Secret pcsweep names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [../../base]
replicas:
  - {name: pcsweep-control, count: 2}
