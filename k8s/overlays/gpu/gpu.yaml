apiVersion: apps/v1
kind: Deployment
metadata:
  name: pcsweep-gpu
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pcsweep-gpu}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pcsweep-gpu}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
        # An autoscaler of nodes cannot tell whether the worker is busy.
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        karpenter.sh/do-not-disrupt: "true"
    spec:
      serviceAccountName: pcsweep
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # A worker drains within 20 s.
      terminationGracePeriodSeconds: 30
      # The limit nvidia.com/gpu picks the node. No label is common to all clusters.
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        - {key: sku, value: gpu, effect: NoSchedule} # as Azure's guide taints its GPU nodes
      containers:
        - name: worker
          image: pcsweep
          args: [worker, --pool=gpu, --device=cuda, "--listen=0.0.0.0:9090"]
          env:
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: compute}
            # Some clusters mount the driver here, where the loader would not look.
            - {name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64}
            - {name: CUDA_CACHE_PATH, value: /tmp/cuda}
          envFrom:
            - configMapRef: {name: pcsweep}
            - secretRef: {name: pcsweep}
          ports:
            - {name: http, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {cpu: "2", memory: 8Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
