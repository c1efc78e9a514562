# The fields of KEDA's ScaledJob that k8s/ uses, so that a misspelt one is refused.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scaledjobs.keda.sh
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledJob, plural: scaledjobs}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [jobTargetRef, triggers]
              properties:
                jobTargetRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                maxReplicaCount: {type: integer}
                pollingInterval: {type: integer}
                successfulJobsHistoryLimit: {type: integer}
                failedJobsHistoryLimit: {type: integer}
                scalingStrategy: {type: object, properties: {strategy: {type: string}}}
                rollout: {type: object, properties: {strategy: {type: string}}}
                triggers:
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      metadata: {type: object, additionalProperties: {type: string}}
