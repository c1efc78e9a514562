# The image needs glibc and whatever the program needs. An init container brings pcsweep into it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pcsweep-program
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pcsweep-program}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pcsweep-program}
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
      initContainers:
        - name: install
          image: pcsweep
          args: [install, /pcsweep]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: pcsweep, mountPath: /pcsweep}
      containers:
        - name: worker
          image: program
          command: [/pcsweep/pcsweep]
          args: [worker, --pool=program, --allow-commands, "--listen=0.0.0.0:9090"]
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
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: pcsweep, mountPath: /pcsweep, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: pcsweep, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
