# Releasing a module. Change its text and apply: a version is cut, the alias moves to it, and the
# flow that calls it is not rewritten.
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlowModule
metadata:
  name: privacy-notice
spec:
  displayName: Privacy notice
  description: Played at the start of every call
  actions:
    - id: notice
      messageParticipant:
        text: Calls are recorded for training and quality.
      next: return
    - id: return
      endFlowModuleExecution: {}
---
# It follows the module. To pin or roll back, set documentSha256 to a hash from status.history.
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlowModuleVersion
metadata:
  name: privacy-notice
spec:
  moduleRef:
    name: privacy-notice
---
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlowModuleAlias
metadata:
  name: privacy-notice-prod
spec:
  moduleRef:
    name: privacy-notice
  aliasName: prod
  versionRef:
    name: privacy-notice
---
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: switchboard
spec:
  displayName: Switchboard
  type: CONTACT_FLOW
  actions:
    - id: notice
      invokeFlowModule:
        flowModuleId: module:privacy-notice@prod
      next: to-appointments
      errors:
        - {type: NoMatchingError, next: to-appointments}
    - id: to-appointments
      transferToFlow:
        contactFlowId: flow:appointment-line
      next: hang-up
      errors:
        - {type: NoMatchingError, next: hang-up}
    - id: hang-up
      disconnectParticipant: {}
