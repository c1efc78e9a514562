apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [../production, gpu.yaml]
components: [../../image]
