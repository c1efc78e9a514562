# It submits the sweep and waits for it. A pod that replaces a lost one attaches.
apiVersion: batch/v1
kind: Job
metadata:
  name: pcsweep-sweep
spec:
  ttlSecondsAfterFinished: 86400
  podFailurePolicy:
    rules:
      # A bad sweep file or bad data.
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
  template:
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
      containers:
        - name: run
          image: pcsweep
          args: [run, /sweep/sweep.yaml]
          envFrom:
            - configMapRef: {name: pcsweep}
            - secretRef: {name: pcsweep}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: sweep, mountPath: /sweep, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: sweep, configMap: {name: pcsweep-sweep}}
        - {name: tmp, emptyDir: {}}
