apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: reminder-line
spec:
  displayName: Reminders
  type: CONTACT_FLOW
  actions:
    - id: find-reminder
      invokeLambdaFunction:
        lambdaFunctionArn: lambda:lookup
        invocationTimeLimitSeconds: 3
        invocationType: SYNCHRONOUS
      next: remind
      errors:
        - {type: NoMatchingError, next: hang-up}
    - id: remind
      messageParticipant:
        text: We expect you on $.External.date.
      next: hang-up
    - id: hang-up
      disconnectParticipant: {}
