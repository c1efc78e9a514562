# A pool that runs your own program in your own image. Apply it beside any other overlay.
# Run here: kustomize edit set image program=REGISTRY/IMAGE:TAG
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [program.yaml]
components: [../../image]
images:
  - {name: program, newName: python, newTag: "3.12-slim"}
