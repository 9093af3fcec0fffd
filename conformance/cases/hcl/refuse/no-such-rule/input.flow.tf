resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  lint {
    disable = ["error-branches", "error-branch"]
  }

  action {
    id = "step"
    disconnect_participant {}
  }
}
