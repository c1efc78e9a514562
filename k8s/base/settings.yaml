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
  # Where a browser finds the dashboard: by default, at a forwarded port.
  PCSWEEP_UI_URL: http://127.0.0.1:8234
  XDG_CACHE_HOME: /tmp/cache
  TMPDIR: /tmp
