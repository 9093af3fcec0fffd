resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"
  settings    = jsonencode({ Transitions = [] })

  action {
    id = "step"
    disconnect_participant {}
  }
}
