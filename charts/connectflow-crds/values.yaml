crds:
  # Leave the CRDs, and so every object of their kinds, when this release is uninstalled.
  keep: true

rbac:
  # Let the built-in view, edit and admin roles read or change connectflow objects.
  aggregate: true
