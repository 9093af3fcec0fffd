# Written by `connectflow emit`. The next run replaces this file.
#
# Each document's ARN, and the hash that a promotion gate compares between
# environments.

output "closed_arn" {
  description = "ARN of flow closed."
  value       = flowascode_contact_flow.closed.arn
}

output "closed_document_sha256" {
  description = "SHA-256 of flow closed as a FlowDoc, references still tokens: equal across environments that apply the same document."
  value       = sha256(flowascode_contact_flow.closed.flowdoc)
}

output "front_arn" {
  description = "ARN of flow front."
  value       = flowascode_contact_flow.front.arn
}

output "front_document_sha256" {
  description = "SHA-256 of flow front as a FlowDoc, references still tokens: equal across environments that apply the same document."
  value       = sha256(flowascode_contact_flow.front.flowdoc)
}

output "survey_arn" {
  description = "ARN of module survey."
  value       = flowascode_contact_flow_module.survey.arn
}

output "survey_document_sha256" {
  description = "SHA-256 of module survey as a FlowDoc, references still tokens: equal across environments that apply the same document."
  value       = sha256(flowascode_contact_flow_module.survey.flowdoc)
}

output "survey_canary_arn" {
  description = "ARN of module:survey@canary, the form a flow binds to invoke the alias."
  value       = flowascode_contact_flow_module_alias.survey_canary.arn
}

output "survey_live_arn" {
  description = "ARN of module:survey@live, the form a flow binds to invoke the alias."
  value       = flowascode_contact_flow_module_alias.survey_live.arn
}
