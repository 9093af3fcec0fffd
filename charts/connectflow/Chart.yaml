apiVersion: v2
name: connectflow
description: Keeps one Amazon Connect instance equal to the contact flows in a cluster. Install one release per instance.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [amazon-connect, contact-flow, gitops]
