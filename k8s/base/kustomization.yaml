apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pcsweep
resources: [namespace.yaml, settings.yaml, control.yaml, cpu.yaml, ui.yaml]
components: [../image]
