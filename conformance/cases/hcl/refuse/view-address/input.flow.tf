resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    show_view {
      view_resource = { id = data.flowascode_view.form.arn }
    }
  }
}
