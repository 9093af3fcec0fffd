resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    message_participant {
      text = "Welcome to ${var.brand}."
    }
  }
}
