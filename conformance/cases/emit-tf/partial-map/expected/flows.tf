# Written by `connectflow emit`. The next run replaces this file.
#
# One resource for each flow, module, version and alias.

resource "aws_connect_contact_flow" "closed" {
  instance_id = var.connect_instance_id
  name        = "closed"
  type        = "CONTACT_FLOW"
  content     = templatefile("${path.module}/flows/closed.flow.tftpl", local.flow_refs)
}

resource "aws_connect_contact_flow" "front" {
  instance_id = var.connect_instance_id
  name        = "front"
  type        = "CONTACT_FLOW"
  description = "Costs $${5}"
  content     = templatefile("${path.module}/flows/front.flow.tftpl", local.flow_refs_front)
}

resource "aws_connect_contact_flow_module" "survey" {
  instance_id = var.connect_instance_id
  name        = "After-call survey"
  content     = templatefile("${path.module}/flows/survey.flow.tftpl", local.flow_refs)
}

# Holds the content that the module had when this was created.
# To release newer content, apply with -replace on this resource.
resource "awscc_connect_contact_flow_module_version" "survey" {
  contact_flow_module_id = aws_connect_contact_flow_module.survey.arn
}

resource "awscc_connect_contact_flow_module_alias" "survey_canary" {
  contact_flow_module_id      = aws_connect_contact_flow_module.survey.arn
  contact_flow_module_version = awscc_connect_contact_flow_module_version.survey.version
  name                        = "canary"
}

resource "awscc_connect_contact_flow_module_alias" "survey_live" {
  contact_flow_module_id      = aws_connect_contact_flow_module.survey.arn
  contact_flow_module_version = awscc_connect_contact_flow_module_version.survey.version
  name                        = "live"
}
