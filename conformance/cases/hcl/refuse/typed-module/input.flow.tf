resource "flowascode_contact_flow_module" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    disconnect_participant {}
  }
}
