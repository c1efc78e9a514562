apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [job.yaml]
components: [../image]
configMapGenerator:
  - {name: pcsweep-sweep, files: [sweep.yaml]}
