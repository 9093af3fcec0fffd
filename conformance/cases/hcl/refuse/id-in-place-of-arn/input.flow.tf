resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    update_contact_target_queue {
      queue_id = aws_connect_queue.sales.queue_id
    }
  }
}
