resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    tag_contact {
      tags = {
        "a b" = "1"
        "a b" = "2"
      }
    }
  }
}
