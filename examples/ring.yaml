# Three flows that transfer to one another. Each needs the next one's ARN, so none can be created
# first; apply them in any order all the same.
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: visitor-hours
spec:
  displayName: Visitor hours
  type: CONTACT_FLOW
  actions:
    - id: menu
      getParticipantInput:
        text: Visiting hours are ten to six. For directions, press 1.
        inputTimeLimitSeconds: 5
        storeInput: "False"
      next: hang-up
      conditions:
        - {operator: Equals, operands: ["1"], next: go-on}
      errors:
        - {type: InputTimeLimitExceeded, next: hang-up}
        - {type: NoMatchingCondition, next: hang-up}
        - {type: NoMatchingError, next: hang-up}
    - id: go-on
      transferToFlow:
        contactFlowId: flow:visitor-directions
      next: hang-up
      errors:
        - {type: NoMatchingError, next: hang-up}
    - id: hang-up
      disconnectParticipant: {}
---
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: visitor-directions
spec:
  displayName: Visitor directions
  type: CONTACT_FLOW
  actions:
    - id: menu
      getParticipantInput:
        text: We are opposite the station. For parking, press 1.
        inputTimeLimitSeconds: 5
        storeInput: "False"
      next: hang-up
      conditions:
        - {operator: Equals, operands: ["1"], next: go-on}
      errors:
        - {type: InputTimeLimitExceeded, next: hang-up}
        - {type: NoMatchingCondition, next: hang-up}
        - {type: NoMatchingError, next: hang-up}
    - id: go-on
      transferToFlow:
        contactFlowId: flow:visitor-parking
      next: hang-up
      errors:
        - {type: NoMatchingError, next: hang-up}
    - id: hang-up
      disconnectParticipant: {}
---
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: visitor-parking
spec:
  displayName: Visitor parking
  type: CONTACT_FLOW
  actions:
    - id: menu
      getParticipantInput:
        text: Parking is free for two hours. To start again, press 1.
        inputTimeLimitSeconds: 5
        storeInput: "False"
      next: hang-up
      conditions:
        - {operator: Equals, operands: ["1"], next: go-on}
      errors:
        - {type: InputTimeLimitExceeded, next: hang-up}
        - {type: NoMatchingCondition, next: hang-up}
        - {type: NoMatchingError, next: hang-up}
    - id: go-on
      transferToFlow:
        contactFlowId: flow:visitor-hours
      next: hang-up
      errors:
        - {type: NoMatchingError, next: hang-up}
    - id: hang-up
      disconnectParticipant: {}
