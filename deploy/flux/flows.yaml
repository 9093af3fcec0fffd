apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flows
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/contact-centre/flows.git
  ref:
    branch: main
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flows-prod
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: flows
  path: ./overlays/prod
  # A namespace that the prod instance's release watches.
  targetNamespace: connect-prod
  prune: true
  # Deleting the Kustomization must not delete the flows.
  deletionPolicy: Orphan
  # A health check on every object: Ready when all are live in Connect, failed when one is Stalled.
  wait: true
  timeout: 5m
