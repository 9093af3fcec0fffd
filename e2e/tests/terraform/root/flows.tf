locals {
  brand = "Café \"Zoë\""
}

resource "aws_connect_contact_flow_module" "notice" {
  instance_id = var.connect_instance_id
  name        = "Privacy notice"
  content = jsonencode({
    Version     = "2019-10-30"
    StartAction = "say"
    Settings    = {}
    Actions = [
      {
        Identifier  = "say"
        Type        = "MessageParticipant"
        Parameters  = { Text = "${local.brand} records calls, at $${0} to you." }
        Transitions = { NextAction = "end" }
      },
      { Identifier = "end", Type = "EndFlowModuleExecution", Parameters = {}, Transitions = {} },
    ]
  })
}

resource "aws_connect_contact_flow" "closed" {
  instance_id = var.connect_instance_id
  name        = "Closed"
  content     = <<-EOT
    {"Version": "2019-10-30", "StartAction": "bye", "Actions": [
      {"Identifier": "bye", "Type": "DisconnectParticipant", "Parameters": {}, "Transitions": {}}
    ]}
  EOT
}

resource "aws_connect_contact_flow" "main" {
  instance_id = var.connect_instance_id
  name        = "Main Line"
  description = "Answers the public number"
  type        = "CONTACT_FLOW"
  tags        = { team = "cx" }
  content = templatefile("${path.module}/main.json.tftpl", {
    notice = aws_connect_contact_flow_module.notice.arn
    queue  = aws_connect_queue.eu.arn
    closed = aws_connect_contact_flow.closed.arn
  })
}
