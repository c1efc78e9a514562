apiVersion: v1
kind: ServiceAccount
metadata:
  name: pcsweep
---
# Every container takes its environment from this, and then from the Secret
# pcsweep, which you create.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pcsweep
data:
  TEMPORAL_NAMESPACE: default
  XDG_CACHE_HOME: /tmp/cache
  TMPDIR: /tmp
