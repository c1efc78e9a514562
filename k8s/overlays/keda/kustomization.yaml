apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [../production, scaler.yaml]
components: [../../image]
# The Deployment stays, so that `kubectl scale` can add workers that never end.
replicas:
  - {name: pcsweep-cpu, count: 0}
