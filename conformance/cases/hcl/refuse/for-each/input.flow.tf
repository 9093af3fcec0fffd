resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"
  for_each    = var.brands

  action {
    id = "step"
    disconnect_participant {}
  }
}
