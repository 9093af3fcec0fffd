apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: flows-prod
  namespace: argocd
  # No resources finalizer: deleting the Application must not delete the flows.
spec:
  project: default
  source:
    repoURL: https://git.example.com/contact-centre/flows.git
    targetRevision: main
    path: overlays/prod
  destination:
    server: https://kubernetes.default.svc
    # A namespace that the prod instance's release watches.
    namespace: connect-prod
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      # Client-side apply copies the object into an annotation, which a large flow overflows.
      - ServerSideApply=true
      # A removed flow goes only when the flows that called it are live without it.
      - PruneLast=true
