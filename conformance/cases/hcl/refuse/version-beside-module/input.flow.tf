resource "flowascode_contact_flow_module" "line" {
  instance_id = var.connect_instance_id
  name        = "line"

  action {
    id = "step"
    end_flow_module_execution {}
  }
}

resource "flowascode_contact_flow_module_version" "line" {}
