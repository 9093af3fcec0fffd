apiVersion: v2
name: connectflow-crds
description: The CustomResourceDefinitions of connectflow. Install it once per cluster.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [amazon-connect, contact-flow, gitops]
