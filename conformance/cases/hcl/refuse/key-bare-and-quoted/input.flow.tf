resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    tag_contact {
      tags = { team = "1", "team" = "2" }
    }
  }
}
