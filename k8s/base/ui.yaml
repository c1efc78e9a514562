# The dashboard. Its token is PCSWEEP_UI_TOKEN in the Secret pcsweep, or else a random one in the pod's log.
apiVersion: v1
kind: Service
metadata:
  name: pcsweep-ui
spec:
  selector: {app.kubernetes.io/name: pcsweep-ui}
  ports:
    - {name: http, port: 8234}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pcsweep-ui
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pcsweep-ui}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pcsweep-ui}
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
      containers:
        - name: ui
          image: pcsweep
          args: [ui, --host=0.0.0.0, --port=8234]
          envFrom:
            - configMapRef: {name: pcsweep}
            - secretRef: {name: pcsweep}
          ports:
            - {name: http, containerPort: 8234}
          # A request to the pod's own address would be refused for its Host.
          livenessProbe:
            tcpSocket: {port: http}
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
