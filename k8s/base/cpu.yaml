# A worker takes its slots and its memory budget from these limits. There is no
# count of replicas, so that applying this again does not undo `kubectl scale`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pcsweep-cpu
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pcsweep-cpu}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pcsweep-cpu}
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
      containers:
        - name: worker
          image: pcsweep
          args: [worker, --pool=cpu, "--listen=0.0.0.0:9090"]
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
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
