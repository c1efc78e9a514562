# The one place that names pcsweep's image. Run here: kustomize edit set image pcsweep=REGISTRY/pcsweep:TAG
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - {name: pcsweep, newName: pcsweep}
