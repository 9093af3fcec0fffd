# What the base's keys mean in dev. A key that is not here is looked up by name in the instance.
apiVersion: v1
kind: ConfigMap
metadata:
  name: connectflow-refs
data:
  lambda.lookup: arn:aws:lambda:us-east-1:111111111111:function:appointment-lookup-dev
