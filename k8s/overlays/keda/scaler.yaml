apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pcsweep-cpu
spec:
  scaleTargetRef: {name: pcsweep-cpu}
  minReplicaCount: 0
  maxReplicaCount: 20
  # The scaler sees only the backlog, and so may remove a busy worker. That one
  # saves a checkpoint and hands its work back; waiting makes it rare.
  cooldownPeriod: 900
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: temporal
      metadata:
        endpointFromEnv: TEMPORAL_ADDRESS
        namespace: default
        taskQueue: pcsweep-cpu
        queueTypes: activity
        targetQueueSize: "4"
        activationTargetQueueSize: "0"
