# KEDA sees only the backlog, and could not tell which of a Deployment's pods are busy.
# So it only starts workers, and each ends itself once it has had nothing to do.
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: pcsweep-cpu
spec:
  maxReplicaCount: 20
  pollingInterval: 10
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  # The backlog has none of the packs that are running.
  scalingStrategy: {strategy: accurate}
  # A change to this file leaves the running workers alone.
  rollout: {strategy: gradual}
  triggers:
    - type: temporal
      metadata:
        # These are variables of the worker below.
        endpointFromEnv: TEMPORAL_ADDRESS
        namespaceFromEnv: TEMPORAL_NAMESPACE
        apiKeyFromEnv: TEMPORAL_API_KEY
        taskQueue: pcsweep-cpu
        queueTypes: activity
        targetQueueSize: "4"
        activationTargetQueueSize: "0"
  jobTargetRef:
    backoffLimit: 0 # KEDA starts another if there is still a backlog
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
        restartPolicy: Never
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
            args: [worker, --pool=cpu, --exit-when-idle=2m, "--listen=0.0.0.0:9090"]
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
